// Runs `gputune run` as a task, which gives it a terminal, a way to stop it, and a list of the compiler's errors.

const path = require('path');
const vscode = require('vscode');
const {check, setupFor, showFailure} = require('./gputune');

const TASK_TYPE = 'gputune';

/** @param {Target} target @param {string[]} options */
function taskFor({file, kernel}, options) {
    const {command, folder, lastWords} = setupFor(file);
    const words = ['run', file.fsPath, ...(kernel ? ['--kernel', kernel] : []), ...options, ...lastWords];
    const workspaceFolder = vscode.workspace.getWorkspaceFolder(file);
    // The matcher looks for files in the workspace folder, and without one would keep the task from starting.
    const matchers = workspaceFolder ? ['$gputune'] : [];
    const task = new vscode.Task({type: TASK_TYPE, words}, workspaceFolder ?? vscode.TaskScope.Workspace,
        kernel ?? path.basename(file.fsPath), 'gputune', new vscode.ProcessExecution(command, words, {cwd: folder}),
        matchers);
    task.presentationOptions = {clear: true, showReuseMessage: false};
    return task;
}

/** @param {Target} target @param {string[]} options */
async function saveAndRun(target, options) {
    const document = await vscode.workspace.openTextDocument(target.file);
    // The site may be in a header, which is then the file in view.
    for (const each of [document, vscode.window.activeTextEditor?.document])
        if (each?.isDirty && !each.isUntitled && !await each.save())
            return;
    // The task would list these errors a second time, and its copies would outlive their correction.
    if ((await check(document)).diagnostics.some(finding => finding.severity === 'error'))
        await vscode.commands.executeCommand('workbench.action.problems.focus');
    else
        await vscode.tasks.executeTask(taskFor(target, options));
}

/** Without a target, as from the command palette, it runs the file in view.
 * @param {Target | undefined} target @param {string[]} options */
async function run(target, options) {
    const file = target?.file ?? vscode.window.activeTextEditor?.document.uri;
    if (file?.scheme === 'file')
        await saveAndRun({file, kernel: target?.kernel}, options).catch(showFailure);
    else
        await vscode.window.showErrorMessage('gputune runs a source file. Open or save one first.');
}

/** @param {vscode.Task} task */
function isRun(task) {
    return task.definition.type === TASK_TYPE;
}

module.exports = {isRun, run};
