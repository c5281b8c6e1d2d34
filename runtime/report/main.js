// Puts the page together. Only the entry that the address names (#1, #2, ...) is drawn, however many a run has.

/** @param {Run} run @param {Entry} entry @returns {Child[]} */
function entryCards(run, entry) {
    const effects = effectsOf(entry), table = variantsTable(entry);
    /** @type {Lister} */
    const list = words => {
        table.filter(words);
        table.element.scrollIntoView({block: 'center'});
    };
    return [
        verdictCard(entry),
        sourceCard(entry),
        html('div', {class: 'charts'}, progressCard(entry), rooflineCard(entry), heatMapCard(entry, effects, list),
            effectsCard(entry, effects)),
        countersCard(entry, run.counterTitles),
        variantsCard(table),
    ];
}

/** Without a choice, the first that has a winner.
 * @param {Run} run @returns {Entry | undefined} */
function chosenEntry({entries}) {
    return entries[Number(location.hash.slice(1)) - 1] ?? entries.find(entry => entry.hasWinner) ?? entries[0];
}

/** @param {Run} run */
function showRun(run) {
    const main = html('main', {});
    let entry = chosenEntry(run);
    const sites = sitesTable(run.entries, each => each === entry);
    const showChosen = () => {
        entry = chosenEntry(run);
        main.replaceChildren();
        furnish(main, {}, entry ? entryCards(run, entry) : [caption('This run met no site.')]);
        if (entry)
            sites.reveal(entry);
    };
    document.title = `${run.program} · gputune report`;
    furnish(document.body, {}, [runHeader(run), run.entries.length > 1 && card('sites', 'Sites', sites.element), main]);
    window.addEventListener('hashchange', showChosen);
    showChosen();
}

showRun(JSON.parse(document.getElementById('data')?.textContent ?? ''));
