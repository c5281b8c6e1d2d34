// Wires the parts to the editor. Highlighting is declared in package.json; all that is here may start gputune, so none
// of it is registered until the workspace is trusted.

const vscode = require('vscode');
const {Checks, SOURCES, isSource} = require('./checks');
const {complete} = require('./completion');
const {showDiagnostics} = require('./diagnostics');
const {forgetFailures} = require('./gputune');
const {lensesOf} = require('./lenses');
const {openReport} = require('./report');
const {isRun, run} = require('./run');

/** @param {Checks} checks @returns {vscode.Disposable[]} */
function followChanges(checks) {
    return [
        vscode.workspace.onDidOpenTextDocument(document => checks.refresh(document)),
        vscode.workspace.onDidChangeTextDocument(change => checks.noteEdit(change)),
        vscode.workspace.onDidCloseTextDocument(document => checks.forget(document)),
        // The others may include it.
        vscode.workspace.onDidSaveTextDocument(document => isSource(document) && checks.refreshAll()),
        vscode.tasks.onDidEndTask(({execution}) => isRun(execution.task) && checks.refreshAll()),
        vscode.workspace.onDidChangeConfiguration(change => {
            if (change.affectsConfiguration('gputune')) {
                forgetFailures();
                checks.refreshAll();
            }
        }),
    ];
}

/** @param {vscode.ExtensionContext} context */
function start(context) {
    const checks = new Checks(), problems = vscode.languages.createDiagnosticCollection('gputune');
    context.subscriptions.push(
        checks,
        problems,
        ...followChanges(checks),
        checks.onDidChange(() => showDiagnostics(problems, checks.all())),
        vscode.languages.registerCodeLensProvider(SOURCES, {
            onDidChangeCodeLenses: checks.onDidChange,
            provideCodeLenses: document => lensesOf(document, checks.all()),
        }),
        vscode.languages.registerCompletionItemProvider(SOURCES, {provideCompletionItems: complete}),
        vscode.commands.registerCommand('gputune.run', target => run(target, [])),
        vscode.commands.registerCommand('gputune.retune', target => run(target, ['--retune'])),
        vscode.commands.registerCommand('gputune.report', openReport));
    checks.refreshAll();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
    // Taking trust away restarts the extension.
    if (vscode.workspace.isTrusted)
        start(context);
    else
        context.subscriptions.push(vscode.workspace.onDidGrantWorkspaceTrust(() => start(context)));
}

module.exports = {activate};
