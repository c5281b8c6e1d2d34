// Each param's effect: the best and the median time of the working variants that have each of its values.

/** @param {number[]} sorted */
function medianOf(sorted) {
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {string} label @param {number[]} times @param {string} kind @param {number} longestUs */
function effectRow(label, times, kind, longestUs) {
    const tip = times.length ? `${countText(times.length, 'working variant')}, median ${timeText(medianOf(times))}` :
        'no working variant is known';
    const bars = times.length ? [bar('median', medianOf(times) / longestUs), bar(kind, times[0] / longestUs)] : [];
    return html('tr', {title: tip}, html('th', {scope: 'row'}, label),
        html('td', {}, html('div', {class: 'track'}, ...bars)),
        html('td', {class: 'number'}, timeText(times[0] ?? null)));
}

/** @param {Entry} entry @param {Effect} effect @param {number} longestUs */
function effectTable(entry, {param, axis, times, spread}, longestUs) {
    const winning = entry.hasWinner ? axis.groupOf(entry.best) : -1, written = axis.groupOf(entry.original);
    const rows = axis.groups.map(({label}, at) =>
        effectRow(label, times[at], at === winning ? 'winner' : at === written ? 'original' : 'other', longestUs));
    return html('table', {class: 'effect'},
        html('caption', {}, html('b', {}, entry.params[param].name), ` ${ratioText(spread)}`),
        html('tbody', {}, ...rows));
}

/** @param {Entry} entry @param {Effect[]} effects */
function effectsCard(entry, effects) {
    const groups = effects.flatMap(({times}) => times.filter(group => group.length));
    if (!groups.length)
        return false;
    // One scale for all, so that params compare. Medians far beyond the best times would flatten those.
    const longestUs = Math.min(extent(groups.map(medianOf)).high, 2 * extent(groups.map(times => times[0])).high);
    return card('effects', 'Each param’s effect',
        legend([['other', 'best time'], ['winner', 'with the winner’s value'], ['original', 'with the original’s'],
            ['median', 'median']]),
        html('div', {class: 'columns'}, ...effects.map(effect => effectTable(entry, effect, longestUs))),
        caption('The factor is what a param’s worst value still costs once the others are chosen to suit it. ' +
            'Changing that param alone may cost more.'));
}
