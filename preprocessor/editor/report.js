// Shows the page that `gputune report` prints. It has its own content security policy, and needs no file or network.

const vscode = require('vscode');
const {ask, setupFor, showFailure} = require('./gputune');

// The editor cancels clicks on links, and the page's table of shapes is made of links to its own fragments.
const FOLLOW_FRAGMENTS = `<script>
document.addEventListener('click', event => {
    const link = event.target.closest('a[href^="#"]');
    if (link)
        location.hash = link.hash;
}, true);
</script>`;

/** @param {string} site @param {string} page */
function show(site, page) {
    const options = {enableScripts: true, enableFindWidget: true, localResourceRoots: []};
    const title = `Report: ${site}`;
    const panel = vscode.window.createWebviewPanel('gputune.report', title, vscode.ViewColumn.Active, options);
    panel.webview.html = page + FOLLOW_FRAGMENTS;
}

/** @param {vscode.Uri} file @param {Result} result */
function openReport(file, {site, run}) {
    return ask(setupFor(file), ['report', site, '--run', run, '-o', '-']).then(page => show(site, page), showFailure);
}

module.exports = {openReport};
