// Numbers and configs as people read them.

const MISSING = '–';

/** With the digits that `gputune log` prints, unless fewer are asked for.
 * @param {number | null} timeUs */
function timeText(timeUs, digits = 4) {
    if (timeUs === null)
        return MISSING;
    const [size, unit] = timeUs < 1e3 ? [1, 'µs'] : timeUs < 1e6 ? [1e3, 'ms'] : [1e6, 's'];
    const number = timeUs / size, wholeDigits = number < 10 ? 1 : number < 100 ? 2 : 3;
    return `${number.toFixed(Math.max(digits - wholeDigits, 0))} ${unit}`;
}

/** @param {number} number */
function roundedText(number) {
    return String(Number(number.toPrecision(3)));
}

/** "12.6 M" and the unit.
 * @param {number} amount */
function amountText(amount, unit = '') {
    const step = Math.min(Math.max(Math.floor(Math.log10(Math.abs(amount) / 0.9995) / 3), 0), 5);
    return `${roundedText(amount / 1000 ** step)} ${['', 'k', 'M', 'G', 'T', 'P'][step]}${unit}`.trim();
}

/** @param {number} number */
function wholeText(number) {
    return Math.round(number).toLocaleString('en-US');
}

/** @param {number} count @param {string} noun */
function countText(count, noun) {
    return `${wholeText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number | null} ratio */
function ratioText(ratio) {
    return ratio === null ? MISSING : `${ratio.toFixed(2)}×`;
}

/** @param {Measured} measured */
function metricText({metric}) {
    return metric === null ? MISSING : amountText(metric);
}

/** @param {Entry} entry @param {Measured} measured */
function configText(entry, measured) {
    const settings = measured.values.map((value, at) => value === null ? '' : `${entry.params[at].name}=${value}`);
    return settings.filter(Boolean).join(' ') || 'as written';
}

/** @param {Entry} entry */
function placeText(entry) {
    return entry.line > 0 ? `${entry.file}:${entry.line}` : entry.file;
}

/** @param {Entry} entry */
function siteName(entry) {
    return entry.name || 'unnamed site';
}

/** "16 → 64", or just "16" if the param keeps its value.
 * @param {Entry} entry @param {number} param */
function changeChip(entry, param) {
    const before = entry.original.values[param], after = entry.hasWinner ? entry.best.values[param] : before;
    return html('span', {class: 'chip'}, `${entry.params[param].name} `,
        html('span', {class: 'before'}, before ?? 'as written'),
        after !== before && ' → ', after !== before && html('b', {}, after ?? 'as written'));
}
