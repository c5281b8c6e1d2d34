// What an entry's variants say of its params. Nothing here touches the document.

/** @typedef {number | bigint | string} Key What a value is sorted by. */
/** @typedef {Variant & {timeUs: number}} Timed */
/**
 * @typedef {object} Axis A param's values in order, with neighbours joined into groups if they are too many to draw.
 * @property {{label: string, values: string[]}[]} groups
 * @property {(measured: Measured) => number} groupOf -1 for none.
 */

/** @param {Variant} variant @returns {variant is Timed} */
function isTimed(variant) {
    return variant.status === 'ok' && variant.timeUs !== null;
}

/** @param {Measured} first @param {Measured} second */
function haveSameValues(first, second) {
    return first.values.every((value, at) => value === second.values[at]);
}

/** A working variant has a detail only if its launch is the original's, whatever its values.
 * @param {Variant} variant */
function repeatsOriginal(variant) {
    return variant.status === 'ok' && variant.detail !== '';
}

/** @param {Variant} variant */
function wasLaunched(variant) {
    return ['ok', 'wrong', 'crashed', 'timeout'].includes(variant.status) && !repeatsOriginal(variant);
}

/** @param {Entry} entry @param {Variant} variant */
function isWinner(entry, variant) {
    return entry.hasWinner && haveSameValues(variant, entry.best);
}

/** Over the original.
 * @param {Entry} entry @param {number | null} timeUs */
function speedUp(entry, timeUs) {
    return timeUs && entry.original.timeUs ? entry.original.timeUs / timeUs : null;
}

/** @param {string} text @returns {Key} */
function keyOf(text) {
    return /^-?\d+$/.test(text) ? BigInt(text) : /^-?\d*\.\d+$/.test(text) ? Number(text) : text;
}

/** Numbers come before words.
 * @param {Key} first @param {Key} second */
function compareKeys(first, second) {
    const kinds = Number(typeof first === 'string') - Number(typeof second === 'string');
    return kinds || (first < second ? -1 : first > second ? 1 : 0);
}

/** Spreading a long array into Math.min would overflow the stack.
 * @param {number[]} numbers */
function extent(numbers) {
    return {
        low: numbers.reduce((low, number) => Math.min(low, number), Infinity),
        high: numbers.reduce((high, number) => Math.max(high, number), -Infinity),
    };
}

/** Numbers rise, and identifiers keep their declared order.
 * @param {Entry} entry @param {number} param */
function valuesOf(entry, param) {
    const values = new Set(entry.params[param].declared);
    for (const variant of entry.variants) {
        const value = variant.values[param];
        if (value !== null)
            values.add(value);
    }
    const keyed = [...values].map(value => ({value, key: keyOf(value)}));
    if (keyed.every(({key}) => typeof key !== 'string'))
        keyed.sort((first, second) => compareKeys(first.key, second.key));
    return keyed.map(({value}) => value);
}

/** @param {Entry} entry @param {number} param @param {number} mostGroups @returns {Axis} */
function axisOf(entry, param, mostGroups) {
    const values = valuesOf(entry, param), size = Math.ceil(values.length / mostGroups), groups = [];
    for (let first = 0; first < values.length; first += size) {
        const joined = values.slice(first, first + size);
        const label = joined.length > 1 ? `${joined[0]}…${joined[joined.length - 1]}` : joined[0];
        groups.push({label, values: joined});
    }
    /** @type {Map<string | null, number>} */
    const positions = new Map(values.map((value, at) => [value, Math.floor(at / size)]));
    return {groups, groupOf: measured => positions.get(measured.values[param]) ?? -1};
}

/**
 * @typedef {object} Effect
 * @property {number} param
 * @property {Axis} axis
 * @property {number[][]} times Of the working variants in each group, the shortest first.
 * @property {number} spread The best time with the param's worst value, over the best with any.
 */

/** The param that matters most comes first.
 * @param {Entry} entry @returns {Effect[]} */
function effectsOf(entry) {
    const mostGroups = 16, timed = entry.variants.filter(isTimed).sort((first, second) => first.timeUs - second.timeUs);
    return entry.params.map((_, param) => {
        const axis = axisOf(entry, param, mostGroups), times = axis.groups.map(() => /** @type {number[]} */ ([]));
        for (const variant of timed)
            times[axis.groupOf(variant)]?.push(variant.timeUs);
        const {low, high} = extent(times.flatMap(group => group.slice(0, 1)));
        return {param, axis, times, spread: high > low ? high / low : 1};
    }).filter(({axis}) => axis.groups.length > 1).sort((first, second) => second.spread - first.spread);
}
