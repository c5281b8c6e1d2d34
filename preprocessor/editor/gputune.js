// Finds gputune and asks it things. Arguments always travel as an array; no shell sees them.

const {execFile} = require('child_process');
const os = require('os');
const path = require('path');
const vscode = require('vscode');

const FORMAT = 1;
const FOUND_ERRORS = 1;
const OPEN_SETTINGS = 'Open Settings';

/** @type {Set<string>} */
const failuresShown = new Set();

/** In a window without a folder, the editor lets a task start nowhere but at home.
 * @param {vscode.Uri} file */
function folderFor(file) {
    if (!vscode.workspace.workspaceFolders?.length)
        return os.homedir();
    return vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? path.dirname(file.fsPath);
}

/** How gputune is started for a source file.
 * @param {vscode.Uri} file @returns {Setup} */
function setupFor(file) {
    const settings = vscode.workspace.getConfiguration('gputune', file);
    const folder = folderFor(file);
    /** @param {string} word */
    const expand = word => word.replaceAll('${workspaceFolder}', () => folder).replace(/^~(?=\/)/, os.homedir);
    const command = expand(settings.get('path', '') || 'gputune');
    const options = settings.get('nvccOptions', /** @type {string[]} */ ([])).map(expand);
    return {
        command: command.includes('/') ? path.resolve(folder, command) : command,
        folder,
        lastWords: options.length ? ['--', ...options] : [],
    };
}

/** @param {string} command @param {import('child_process').Failure} failure @param {string} complaint */
function describe(command, failure, complaint) {
    if (failure.code === 'ENOENT')
        return `Cannot find '${command}'. Install gputune, or give its path in the setting gputune.path.`;
    if (typeof failure.code === 'string')
        return `Cannot start '${command}' (${failure.code}). Check the setting gputune.path.`;
    return complaint.trim() || `'${command}' ended with ${failure.signal ?? `status ${failure.code}`}.`;
}

/** Resolves to what gputune printed.
 * @param {Setup} setup @param {string[]} words @param {string} [input] @param {AbortSignal} [signal]
 * @returns {Promise<string>} */
function ask({command, folder}, words, input = '', signal = undefined) {
    return new Promise((resolve, reject) => {
        const options = {cwd: folder, maxBuffer: Infinity, signal};
        const child = execFile(command, words, options, (failure, output, complaint) => {
            if (!failure || (failure.code === FOUND_ERRORS && output))
                resolve(output);
            else
                reject(new Error(describe(command, failure, complaint)));
        });
        // It may end without reading, and its status then says why.
        child.stdin.on('error', () => {});
        child.stdin.end(input);
    });
}

/** @param {string} output @param {Setup} setup @returns {Answer} */
function readAnswer(output, {command, folder}) {
    /** @type {Answer | undefined} */
    const answer = output.startsWith('{') ? JSON.parse(output) : undefined;
    if (answer?.format !== FORMAT)
        throw new Error(`'${command}' does not match this extension. Install both from the same version of gputune.`);
    for (const each of [...answer.diagnostics, ...answer.sites])
        each.file = path.resolve(folder, each.file);
    return answer;
}

/** Checks the text as it is in the editor, saved or not. The answer's paths are absolute.
 * @param {vscode.TextDocument} document @param {string[]} [options] @param {AbortSignal} [signal] */
async function check(document, options = [], signal = undefined) {
    const setup = setupFor(document.uri);
    const words = ['check', document.uri.fsPath, '--json', '--stdin', ...options, ...setup.lastWords];
    return readAnswer(await ask(setup, words, document.getText(), signal), setup);
}

/** @param {unknown} failure */
async function showFailure(failure) {
    const message = failure instanceof Error ? failure.message : String(failure);
    if (await vscode.window.showErrorMessage(message, OPEN_SETTINGS))
        await vscode.commands.executeCommand('workbench.action.openSettings', 'gputune.');
}

/** For what fails unasked, and would again at each keystroke.
 * @param {unknown} failure */
function showFailureOnce(failure) {
    if (!failuresShown.has(String(failure)))
        showFailure(failure);
    failuresShown.add(String(failure));
}

function forgetFailures() {
    failuresShown.clear();
}

module.exports = {ask, check, forgetFailures, setupFor, showFailure, showFailureOnce};
