// The line above each site: its last result, and what can be done with it.

const vscode = require('vscode');

/** @param {Site} site @param {Checked} checked @returns {vscode.Command[]} */
function commandsOf({name, kind, summary, last}, {document: {uri}, canRun}) {
    /** @type {Target} */
    const target = {file: uri, kernel: kind === 'test' ? name : undefined};
    /** @type {vscode.Command[]} */
    const commands = [{title: last?.summary ?? summary, command: ''}];
    if (canRun)
        commands.push({title: 'Run', command: 'gputune.run', arguments: [target]});
    if (canRun && last)
        commands.push({title: 'Retune', command: 'gputune.retune', arguments: [target]});
    if (last)
        commands.push({title: 'Report', command: 'gputune.report', arguments: [uri, last]});
    return commands;
}

/** A header's sites are also found by the open files that include it, and one of those may be able to run them.
 * @param {vscode.TextDocument} document @param {Checked[]} files */
function lensesOf(document, files) {
    /** @type {Map<string, {site: PlacedSite, checked: Checked}>} */
    const chosen = new Map();
    /** @param {Checked} checked */
    const merit = checked => 2 * Number(checked.canRun) + Number(checked.document === document);
    for (const checked of [...files].sort((first, second) => merit(first) - merit(second)))
        for (const site of checked.sites.filter(({file}) => file === document.uri.fsPath))
            chosen.set(`${site.row} ${site.name}`, {site, checked});
    return [...chosen.values()].flatMap(({site, checked}) => {
        const start = new vscode.Position(site.row, 0), range = new vscode.Range(start, start);
        return commandsOf(site, checked).map(command => new vscode.CodeLens(range, command));
    });
}

module.exports = {lensesOf};
