// Offers what may follow in a directive. The clauses come from gputune, so they are those of the installed version.

const vscode = require('vscode');
const {check, showFailureOnce} = require('./gputune');

const PRAGMA = /^\s*#\s*pragma\s+\w*$/;
const DIRECTIVE = /^\s*#\s*pragma\s+gputune\s/;
const TEST = /^\s*#\s*pragma\s+gputune\s+test\s/;
const STRINGS_AND_COMMENTS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|\/\*.*?\*\//g;

/** The line up to the cursor, after the directive lines that stand directly above it. Continued lines are joined.
 * @param {vscode.TextDocument} document @param {vscode.Position} position */
function linesBefore(document, position) {
    const text = document.getText(new vscode.Range(new vscode.Position(0, 0), position));
    const lines = text.replace(/\\\r?\n/g, '').split(/\r?\n/);
    let first = lines.length - 1;
    while (first > 0 && DIRECTIVE.test(`${lines[first - 1]} `))
        first--;
    return lines.slice(first);
}

/** @param {string} line */
function endsBetweenClauses(line) {
    const code = line.replace(STRINGS_AND_COMMENTS, ' ');
    return DIRECTIVE.test(code) && !/\/[/*]/.test(code) && code.split('(').length === code.split(')').length;
}

/** @param {string} word @param {string} purpose */
function wordItem(word, purpose) {
    return new vscode.CompletionItem({label: word, description: purpose}, vscode.CompletionItemKind.Keyword);
}

/** The example's arguments are inserted selected, to be typed over.
 * @param {Clause} clause */
function clauseItem({name, example, purpose}) {
    const item = new vscode.CompletionItem({label: name, description: example}, vscode.CompletionItemKind.Function);
    item.documentation = purpose;
    item.insertText = new vscode.SnippetString().appendText(`${name}(`)
        .appendPlaceholder(example.slice(name.length + 1, -1)).appendText(')');
    return item;
}

/** @param {vscode.TextDocument} document @param {vscode.Position} position */
async function complete(document, position) {
    const lines = linesBefore(document, position), line = lines[lines.length - 1];
    if (PRAGMA.test(line))
        return [wordItem('gputune', 'tune what follows')];
    if (!endsBetweenClauses(line))
        return [];
    const clauses = await check(document).then(answer => answer.clauses, showFailureOnce) ?? [];
    const isTest = lines.some(each => TEST.test(each === line ? each : `${each} `));
    const items = clauses.filter(clause => isTest || !clause.is_for_tests).map(clauseItem);
    const isFirstWord = /^\w*$/.test(line.replace(DIRECTIVE, '').trimStart());
    return isFirstWord && !isTest ? [wordItem('test', 'run a kernel without a main()'), ...items] : items;
}

module.exports = {complete};
