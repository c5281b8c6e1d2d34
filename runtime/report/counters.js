// The original's counters beside the winner's.

/** Shares differ by points, and amounts by a factor.
 * @param {CounterTitle} title @param {Counter} counter */
function changeText({isPercent}, {original: {value: before}, best: {value: after}}) {
    if (before === null || after === null)
        return '';
    const points = Math.round(Math.abs(after - before)), factor = Math.max(after / before, before / after);
    if (isPercent)
        return points ? `${after > before ? '+' : '−'}${points} pt` : '';
    return factor >= 1.005 && factor < Infinity ? `${after > before ? '×' : '÷'}${amountText(factor)}` : '';
}

/** @param {CounterTitle} title @param {Counter} counter @param {boolean} hasWinner */
function counterRow(title, counter, hasWinner) {
    const {original, best} = counter, full = title.isPercent ? 100 : Math.max(original.value ?? 0, best.value ?? 0);
    /** @param {string} kind @param {Reading} reading */
    const cell = (kind, {value, text}) => html('td', {class: 'number'}, text, bar(kind, (value ?? 0) / full));
    return html('tr', {}, html('th', {scope: 'row', title: title.name}, title.title), cell('original', original),
        hasWinner && cell('winner', best),
        hasWinner && html('td', {class: 'number change'}, changeText(title, counter)));
}

/** @param {Entry} entry @param {CounterTitle[]} titles @param {string} group */
function counterTable({counters, hasWinner}, titles, group) {
    const headings = hasWinner ? ['original', 'winner', 'change'] : ['original'];
    return html('table', {class: 'counters'},
        html('thead', {}, html('tr', {}, html('th', {scope: 'col'}, group),
            ...headings.map(heading => html('th', {scope: 'col', class: 'number'}, heading)))),
        html('tbody', {}, ...counters.map(counter =>
            titles[counter.row].group === group && counterRow(titles[counter.row], counter, hasWinner))));
}

/** @param {Entry} entry @param {CounterTitle[]} titles */
function countersCard(entry, titles) {
    const groups = new Set(entry.counters.map(({row}) => titles[row].group));
    if (!groups.size && entry.decision === 'original')
        return false;
    const lacks = groups.size ? !entry.roofline && 'No roofline' : 'No counters and no roofline';
    return card('counters', 'Counters',
        html('div', {class: 'columns'}, ...[...groups].map(group => counterTable(entry, titles, group))),
        lacks && caption(`${lacks}: ${entry.countersNote || 'the log lacks the readings'}.`));
}
