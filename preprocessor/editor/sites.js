// Gives each site a line for its lens, and carries that and its result over edits until a check finds them anew.

/** @typedef {import('vscode').TextDocumentContentChangeEvent} Edit */

/** Above the directive, unless that is a kernel's and serves several launches.
 * @param {Site[]} sites @returns {PlacedSite[]} */
function placeSites(sites) {
    return sites.map(site => {
        const sharers = sites.filter(each => each.file === site.file && each.directive_line === site.directive_line);
        return {...site, row: (sharers.length > 1 ? site.line : site.directive_line) - 1};
    });
}

/** The site after one edit, or none if its line went with it.
 * @param {PlacedSite} site @param {Edit} edit @returns {PlacedSite[]} */
function moveSite(site, {range: {start, end}, text}) {
    /** @param {import('vscode').Position} position */
    const isAbove = ({line, character}) => line < site.row || (line === site.row && character === 0);
    if (isAbove(end))
        return [{...site, row: site.row + text.split('\n').length - 1 - (end.line - start.line)}];
    return isAbove(start) && end.line > site.row ? [] : [site];
}

/** @param {PlacedSite[]} sites @param {string} file @param {readonly Edit[]} edits */
function moveSites(sites, file, edits) {
    for (const edit of edits)
        sites = sites.flatMap(site => site.file === file ? moveSite(site, edit) : [site]);
    return sites;
}

/** Sites that share a name are told apart by their lines.
 * @param {PlacedSite[]} earlier @param {PlacedSite[]} sites @returns {PlacedSite[]} */
function withResultsOf(earlier, sites) {
    /** @param {PlacedSite[]} list @param {Site} site */
    const namesakes = (list, site) => list.filter(each => each.name === site.name && each.file === site.file);
    return sites.map(site => {
        const before = namesakes(earlier, site);
        const isAlone = before.length === 1 && namesakes(sites, site).length === 1;
        return {...site, last: before.find(each => isAlone || each.row === site.row)?.last};
    });
}

module.exports = {moveSites, placeSites, withResultsOf};
