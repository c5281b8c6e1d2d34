// Keeps what `gputune check` last said of each open source file, and asks again when that may have changed.

const vscode = require('vscode');
const {check, showFailureOnce} = require('./gputune');
const {moveSites, placeSites, withResultsOf} = require('./sites');

const SOURCES = [{language: 'cuda-cpp', scheme: 'file'}, {language: 'cpp', scheme: 'file'}];
const TYPING_PAUSE_MS = 200;

/** @param {vscode.TextDocument} document */
function isSource(document) {
    return vscode.languages.match(SOURCES, document) > 0;
}

/** Most C++ files have nothing to do with gputune, and start no process.
 * @param {vscode.TextDocument} document */
function needsChecking(document) {
    return document.languageId === 'cuda-cpp' || /pragma\s+gputune/.test(document.getText());
}

class CheckedFile {
    /** @param {vscode.TextDocument} document @param {() => void} announce */
    constructor(document, announce) {
        this.document = document;
        this.announce = announce;
        /** @type {Finding[]} */
        this.findings = [];
        /** @type {PlacedSite[]} */
        this.sites = [];
        this.canRun = false;
        // Stays set until results arrive, since a keystroke may cancel the check that asked for them.
        this.wantsResults = true;
        this.pending = new AbortController();
    }

    /** Replaces the check that is waiting or under way, so that no answer to an older text is ever taken.
     * @param {number} delayMs */
    checkAfter(delayMs) {
        this.pending.abort();
        this.pending = new AbortController();
        const {signal} = this.pending;
        setTimeout(() => signal.aborted || this.checkNow(signal), delayMs);
    }

    /** @param {AbortSignal} signal */
    async checkNow(signal) {
        /** @type {Answer | undefined} */
        let answer;
        try {
            if (needsChecking(this.document))
                answer = await check(this.document, this.wantsResults ? ['--results'] : [], signal);
        } catch (failure) {
            if (!signal.aborted)
                showFailureOnce(failure);
        }
        if (signal.aborted)
            return;
        this.findings = answer?.diagnostics ?? [];
        // An answer with errors has no sites. The old ones stay, or the text would jump while a directive is typed.
        if (!this.findings.some(finding => finding.severity === 'error'))
            this.takeSites(answer);
        this.announce();
    }

    /** @param {Answer | undefined} answer */
    takeSites(answer) {
        const sites = placeSites(answer?.sites ?? []);
        this.sites = this.wantsResults ? sites : withResultsOf(this.sites, sites);
        this.canRun = answer?.can_run ?? false;
        this.wantsResults = !answer;
    }
}

class Checks {
    constructor() {
        /** @type {Map<vscode.TextDocument, CheckedFile>} */
        this.files = new Map();
        /** @type {vscode.EventEmitter<void>} */
        this.changed = new vscode.EventEmitter();
        this.onDidChange = this.changed.event;
    }

    all() {
        return [...this.files.values()];
    }

    /** Checks at once, and searches the logs too.
     * @param {vscode.TextDocument} document */
    refresh(document) {
        if (!isSource(document))
            return;
        const file = this.files.get(document) ?? new CheckedFile(document, () => this.changed.fire());
        this.files.set(document, file);
        file.wantsResults = true;
        file.checkAfter(0);
    }

    refreshAll() {
        for (const document of vscode.workspace.textDocuments)
            this.refresh(document);
    }

    /** @param {vscode.TextDocumentChangeEvent} change */
    noteEdit({document, contentChanges}) {
        if (!this.files.has(document) || !contentChanges.length)
            return;
        for (const file of this.files.values())
            file.sites = moveSites(file.sites, document.uri.fsPath, contentChanges);
        this.files.get(document)?.checkAfter(TYPING_PAUSE_MS);
    }

    /** @param {vscode.TextDocument} document */
    forget(document) {
        this.files.get(document)?.pending.abort();
        if (this.files.delete(document))
            this.changed.fire();
    }

    dispose() {
        for (const file of this.files.values())
            file.pending.abort();
        this.changed.dispose();
    }
}

module.exports = {Checks, SOURCES, isSource};
