// The site's source lines, with the directive highlighted and each param's change beside its definition.

/** @param {SourceLine | undefined} previous @param {SourceLine} line */
function follows(previous, line) {
    return previous?.file === line.file && previous.line + 1 === line.line;
}

/** For each line, whether it begins or continues a directive.
 * @param {SourceLine[]} lines */
function directiveLines(lines) {
    let continues = false;
    return lines.map((line, at) => {
        const isDirective = /^\s*#\s*pragma\s+gputune\b/.test(line.text) || (continues && follows(lines[at - 1], line));
        continues = isDirective && /\\\s*$/.test(line.text);
        return isDirective;
    });
}

/** The code's words and what lies between them, and the comment that ends the line.
 * @param {string} text */
function splitLine(text) {
    const commentAt = /^(?:[^"/]|"(?:[^"\\]|\\.)*"|\/(?!\/))*(?=\/\/)/.exec(text)?.[0].length ?? text.length;
    return {pieces: text.slice(0, commentAt).split(/(\w+)/), comment: text.slice(commentAt)};
}

/** Code first names a param where it defines it. A name that only the directive has, or implies, belongs there.
 * @param {string} name @param {string[][]} pieces @param {boolean[]} isDirective */
function homeOf(name, pieces, isDirective) {
    const naming = pieces.flatMap((line, at) => line.includes(name) ? [at] : []);
    return naming.find(at => !isDirective[at]) ?? naming[0] ?? isDirective.indexOf(true);
}

/** What goes above a line that is in another file than the previous one, or further down.
 * @param {SourceLine | undefined} previous @param {SourceLine} line */
function breakBefore(previous, line) {
    if (previous?.file !== line.file)
        return html('div', {class: 'file'}, line.file);
    return !follows(previous, line) && html('div', {class: 'gap'}, '⋯');
}

/** @param {Entry} entry */
function sourceCard(entry) {
    if (!entry.source.length)
        return false;
    const names = entry.params.map(({name}) => name), isDirective = directiveLines(entry.source);
    const split = entry.source.map(({text}) => splitLine(text));
    const homes = names.map(name => homeOf(name, split.map(({pieces}) => pieces), isDirective));
    const lines = entry.source.flatMap((line, at) => [
        breakBefore(entry.source[at - 1], line),
        html('div', {class: isDirective[at] ? 'line directive' : 'line'},
            html('span', {class: 'number'}, String(line.line)),
            html('code', {}, ...split[at].pieces.map(piece => names.includes(piece) ? html('var', {}, piece) : piece),
                split[at].comment && html('span', {class: 'comment'}, split[at].comment)),
            html('span', {class: 'chips'}, ...homes.map((home, param) => home === at && changeChip(entry, param)))),
    ]);
    return card('source', 'Source', ...lines);
}
