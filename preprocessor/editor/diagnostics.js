// Turns what the checks found into diagnostics. An error may be in a header, and several files may find it.

const vscode = require('vscode');

/** @param {string} file */
function openDocument(file) {
    return vscode.workspace.textDocuments.find(({uri}) => uri.scheme === 'file' && uri.fsPath === file);
}

/** gputune counts code points from 1, and the editor UTF-16 units from 0. A file is checked again when it opens.
 * @param {string} file @param {number} line @param {number} column */
function positionOf(file, line, column) {
    const document = openDocument(file), row = Math.max(line - 1, 0);
    const text = document && row < document.lineCount ? document.lineAt(row).text : '';
    const before = [...text].slice(0, column - 1);
    return new vscode.Position(row, Math.max(column - 1 + before.join('').length - before.length, 0));
}

/** @param {Finding} finding */
function locationOf({file, line, column, end_line: endLine, end_column: endColumn}) {
    const range = new vscode.Range(positionOf(file, line, column), positionOf(file, endLine, endColumn));
    return new vscode.Location(vscode.Uri.file(file), range);
}

/** Each error with the notes that follow it. A note that follows none stands alone.
 * @param {Finding[]} findings */
function groupsOf(findings) {
    /** @type {Finding[][]} */
    const groups = [];
    for (const finding of findings) {
        const group = groups[groups.length - 1];
        if (finding.severity === 'note' && group?.[0].severity === 'error')
            group.push(finding);
        else
            groups.push([finding]);
    }
    return groups;
}

/** @param {Finding[]} group */
function diagnosticOf([first, ...notes]) {
    const {Error, Information} = vscode.DiagnosticSeverity;
    const severity = first.severity === 'error' ? Error : Information;
    const diagnostic = new vscode.Diagnostic(locationOf(first).range, first.message, severity);
    diagnostic.source = 'gputune';
    diagnostic.relatedInformation = notes.map(note => ({location: locationOf(note), message: note.message}));
    return diagnostic;
}

/** A file's check reads its headers from the disk, so it does not speak for one that has unsaved changes.
 * @param {Checked} checked */
function currentGroups({document, findings}) {
    return groupsOf(findings).filter(([{file}]) => file === document.uri.fsPath || !openDocument(file)?.isDirty);
}

/** @param {vscode.DiagnosticCollection} problems @param {Checked[]} files */
function showDiagnostics(problems, files) {
    const distinct = new Map(files.flatMap(currentGroups).map(group => [JSON.stringify(group[0]), group]));
    problems.clear();
    problems.set([...distinct.values()].map(group => [vscode.Uri.file(group[0].file), [diagnosticOf(group)]]));
}

module.exports = {showDiagnostics};
