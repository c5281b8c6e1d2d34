// What an entry leads with: the winner, its gain, and why.

/** @param {Entry} entry @returns {[figure: string, words: string]} */
function headline(entry) {
    const gain = speedUp(entry, entry.best.timeUs);
    if (entry.decision === 'original')
        return ['Not tuned', entry.reason];
    if (!entry.hasWinner)
        return ['The original stays', 'no correct variant that was tried beats it by more than the noise'];
    if (entry.best.timeUs === null)
        return ['Built in', 'the winner comes from a decisions file, and was not timed here'];
    if (gain === null)
        return [timeText(entry.best.timeUs), 'the original was not timed'];
    return [ratioText(gain), 'as fast as the original'];
}

/** @param {Entry} entry */
function timeBars(entry) {
    const longestUs = Math.max(entry.original.timeUs ?? 0, entry.best.timeUs ?? 0);
    /** @param {string} kind @param {number | null} timeUs @returns {Child[]} */
    const row = (kind, timeUs) => timeUs === null ? [] :
        [html('span', {}, kind), html('span', {}, bar(kind, timeUs / longestUs)), html('b', {}, timeText(timeUs))];
    return html('div', {class: 'times'}, ...row('original', entry.original.timeUs),
        ...row('winner', entry.hasWinner ? entry.best.timeUs : null));
}

/** @param {Entry} entry */
function costText(entry) {
    const isStored = entry.decision === 'cached' && !entry.trials;
    return `${timeText(1e6 * entry.tuningS, 3)}, ${isStored ? 'a stored decision' : countText(entry.trials, 'trial')}`;
}

/** @param {Entry} entry */
function factList(entry) {
    const known = `${wholeText(entry.variants.length)} of ${countText(entry.spaceSize, 'variant')} known`;
    const metrics = [entry.original, entry.best].map(metricText);
    const facts = [
        ['minimized', entry.metricName && `${entry.metricName}: ${metrics.join(' → ')}`],
        ['limited by', entry.bottleneck],
        ['cost', costText(entry)],
        ['search', [entry.spaceSize && known, entry.searchNote, entry.isUnfinished && 'the next run goes on']
            .filter(Boolean).join('; ')],
    ];
    return html('dl', {}, ...facts.flatMap(([term, text]) => text ? [html('dt', {}, term), html('dd', {}, text)] : []));
}

/** @param {Entry} entry */
function verdictCard(entry) {
    const [figure, words] = headline(entry);
    return html('section', {id: 'verdict', class: 'card'},
        html('div', {class: 'site'}, html('h2', {}, siteName(entry)),
            caption([placeText(entry), entry.device, entry.shape].filter(Boolean).join(' · '))),
        html('div', {},
            html('p', {class: 'headline'}, html('strong', {class: entry.hasWinner ? 'gain' : ''}, figure), ` ${words}`),
            html('p', {class: 'chips'}, ...entry.params.map((_, param) => changeChip(entry, param))),
            timeBars(entry), factList(entry)),
        entry.explanation.length > 0 &&
            html('div', {id: 'why'}, html('h3', {}, 'Why'), ...entry.explanation.map(text => html('p', {}, text))));
}
