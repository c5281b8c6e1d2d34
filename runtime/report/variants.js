// The table of an entry's variants.

/** @param {Entry} entry @param {Variant} variant */
function roleOf(entry, variant) {
    if (isWinner(entry, variant))
        return 'winner';
    return repeatsOriginal(variant) || haveSameValues(variant, entry.original) ? 'original' : '';
}

/** @param {Entry} entry @returns {Column<Variant>[]} */
function paramColumns(entry) {
    return entry.params.map(({name}, param) => ({
        title: name,
        text: ({values}) => values[param] ?? MISSING,
        key: ({values}) => values[param] === null ? null : keyOf(values[param] ?? ''),
    }));
}

/** A variant that gave a wrong result may have a time, which must not rank it.
 * @param {Entry} entry @returns {Column<Variant>[]} */
function resultColumns(entry) {
    const trials = new Map(entry.variants.filter(wasLaunched).map((variant, at) => [variant, at + 1]));
    const timeOf = (/** @type {Variant} */ variant) => isTimed(variant) ? variant.timeUs : null;
    /** @type {Column<Variant>} */
    const metric = {title: 'metric', text: metricText, key: row => row.metric};
    return [
        {title: 'time', text: row => timeText(timeOf(row)), key: timeOf},
        {title: 'speed', text: row => ratioText(speedUp(entry, timeOf(row))), key: row => speedUp(entry, timeOf(row))},
        ...entry.metricName ? [metric] : [],
        {title: 'trial', text: row => String(trials.get(row) ?? MISSING), key: row => trials.get(row) ?? null},
        {title: 'status', text: row => row.status,
            cell: row => html('span', {class: `status ${row.status}`}, row.status)},
        {title: 'detail', text: row => row.detail || (roleOf(entry, row) && `the ${roleOf(entry, row)}`),
            kind: 'prose rest'},
    ];
}

/** Begins with the best first.
 * @param {Entry} entry */
function variantsTable(entry) {
    const table = new Table([...paramColumns(entry), ...resultColumns(entry)], entry.variants, {
        noun: 'variant', pageSize: 20, hint: 'Filter: any text, NAME=4,8, speed>1.5', kindOf: row => roleOf(entry, row),
    });
    table.sort(entry.params.length + (entry.metricName ? 2 : 0));
    return table;
}

/** A button for each status that occurs, which adds it to the filter or takes it out again.
 * @param {Table<Variant>} table */
function statusButtons(table) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const {status} of table.rows)
        counts.set(status, (counts.get(status) ?? 0) + 1);
    return [...counts].sort((first, second) => second[1] - first[1]).map(([status, count]) =>
        button(`${wholeText(count)} ${status}`, () => {
            const words = table.input.value.split(/\s+/), own = `status=${status}`;
            const others = words.filter(word => word && !word.startsWith('status='));
            table.filter((words.includes(own) ? others : [...others, own]).join(' '));
        }, {class: `status ${status}`}));
}

/** @param {Table<Variant>} table */
function variantsCard(table) {
    return table.rows.length > 0 &&
        card('variants', 'Variants', html('div', {class: 'controls'}, ...statusButtons(table)), table.element);
}
