// The summary of a run: its totals, and a row for each site and shape that leads to the rest.

/** @param {Run} run */
function runHeader(run) {
    const sites = new Set(run.entries.map(entry => `${entry.name} ${placeText(entry)}`)).size;
    const tuningS = run.entries.reduce((sum, entry) => sum + entry.tuningS, 0);
    const facts = [
        run.started,
        countText(sites, 'site') + (run.entries.length > sites ? ` at ${countText(run.entries.length, 'shape')}` : ''),
        `${wholeText(run.entries.filter(entry => entry.hasWinner).length)} improved`,
        `${timeText(1e6 * tuningS, 3)} of tuning`,
    ];
    return html('header', {},
        html('h1', {}, html('span', {}, 'gputune report '), run.program),
        html('p', {}, facts.filter(Boolean).join(' · ')),
        ...run.notes.map(note => html('p', {class: 'note'}, note)));
}

/** @param {Entry} entry */
function outcomeText(entry) {
    if (entry.decision === 'original')
        return `not tuned: ${entry.reason}`;
    return entry.hasWinner ? configText(entry, entry.best) : 'the original';
}

/** @param {Entry[]} entries @param {(entry: Entry) => boolean} isChosen */
function sitesTable(entries, isChosen) {
    const numbers = new Map(entries.map((entry, at) => [entry, at + 1]));
    /** @type {Column<Entry>[]} */
    const columns = [
        {title: 'site', text: siteName, cell: entry => html('a', {href: `#${numbers.get(entry)}`}, siteName(entry))},
        {title: 'place', text: entry => placeText(entry).replace(/.*\//, '')},
        {title: 'shape', text: entry => entry.shape, kind: 'prose'},
        {title: 'winner', text: outcomeText, kind: 'prose'},
        {title: 'original', text: entry => timeText(entry.original.timeUs), key: entry => entry.original.timeUs},
        {title: 'best', text: entry => timeText(entry.best.timeUs), key: entry => entry.best.timeUs},
        {title: 'speed', text: entry => ratioText(speedUp(entry, entry.best.timeUs)),
            key: entry => speedUp(entry, entry.best.timeUs)},
        {title: 'tuning', text: entry => timeText(1e6 * entry.tuningS, 3), key: entry => entry.tuningS},
        {title: 'decision', text: entry => entry.decision + (entry.isUnfinished ? ', unfinished' : '')},
    ];
    if (new Set(entries.map(entry => entry.device).filter(Boolean)).size > 1)
        columns.splice(2, 0, {title: 'device', text: entry => entry.device, kind: 'prose'});
    const table = new Table(columns, entries, {
        noun: 'row', pageSize: 8, hint: 'Filter: a name, speed>1.5', kindOf: entry => isChosen(entry) ? 'chosen' : '',
    });
    table.body.addEventListener('click', ({target}) => {
        if (target instanceof HTMLTableCellElement)
            target.parentElement?.querySelector('a')?.click();
    });
    return table;
}
