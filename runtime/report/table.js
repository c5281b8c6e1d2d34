// A table that sorts and filters any number of rows, and keeps only one page of them in the document.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} text
 * @property {(row: Row) => Key | null} [key] Makes it a column of numbers. Rows without a key always come last.
 * @property {(row: Row) => Child} [cell] Shown in place of the text.
 * @property {string} [kind] The cells' class.
 */

/** @type {Record<string, (order: number) => boolean>} */
const RELATIONS = {
    '<': order => order < 0, '<=': order => order <= 0, '>': order => order > 0, '>=': order => order >= 0,
};

/** @template Row @param {Column<Row>} column @param {Row} row */
function keyIn(column, row) {
    return column.key ? column.key(row) : column.text(row) || null;
}

/** One word of a filter: TITLE=a,b or TITLE!=a,b or TITLE<number and the like, or else text to find in any column.
 * @template Row @param {Column<Row>[]} columns @param {string} word @returns {(row: Row) => boolean} */
function testOf(columns, word) {
    const [, title, relation, operand] = /^(.+?)([<>!]?=|[<>])(.*)$/.exec(word) ?? [], lowered = word.toLowerCase();
    const column = columns.find(each => each.title === title) ??
        columns.find(each => each.title.toLowerCase() === title?.toLowerCase());
    if (!column)
        return row => columns.some(each => each.text(row).toLowerCase().includes(lowered));
    if (!operand)
        return () => true;
    const wanted = new Set(operand.split(',')), bound = keyOf(operand), holds = RELATIONS[relation];
    if (!holds)
        return row => wanted.has(column.text(row)) === (relation === '=');
    return row => {
        const key = keyIn(column, row);
        return key !== null && holds(compareKeys(key, bound));
    };
}

/** @template Row @param {Row[]} rows @param {Column<Row>} column @param {number} direction 1 or -1 */
function sortedBy(rows, column, direction) {
    const keyed = rows.map(row => ({row, key: keyIn(column, row)}));
    keyed.sort(({key: first}, {key: second}) => first === null || second === null ?
        Number(first === null) - Number(second === null) : direction * compareKeys(first, second));
    return keyed.map(({row}) => row);
}

/** @template Row */
class Table {
    /** @param {Column<Row>[]} columns @param {Row[]} rows
     * @param {{noun: string, pageSize: number, hint: string, kindOf: (row: Row) => string}} options */
    constructor(columns, rows, options) {
        this.columns = columns;
        this.options = options;
        this.rows = this.sorted = this.matching = rows;
        this.page = 0;
        this.input = html('input', {type: 'search', placeholder: options.hint, 'aria-label': 'Filter'});
        this.input.addEventListener('input', () => this.filter(this.input.value));
        this.headings = columns.map((column, at) =>
            html('th', {scope: 'col', class: this.classOf(column)}, button(column.title, () => this.sort(at))));
        this.body = html('tbody', {});
        this.range = html('span', {class: 'range', role: 'status'});
        this.back = [this.turner('«', 'First', () => 0), this.turner('‹', 'Previous', () => this.page - 1)];
        this.forth = [this.turner('›', 'Next', () => this.page + 1), this.turner('»', 'Last', () => Infinity)];
        this.element = html('div', {},
            html('div', {class: 'controls'}, this.input, this.range, ...this.back, ...this.forth),
            html('div', {class: 'scroller'},
                html('table', {class: 'listing'}, html('thead', {}, html('tr', {}, ...this.headings)), this.body)));
    }

    /** @param {Column<Row>} column */
    classOf(column) {
        return column.kind ?? (column.key ? 'number' : '');
    }

    /** @param {string} sign @param {string} name @param {() => number} target */
    turner(sign, name, target) {
        return button(sign, () => this.turnTo(target()), {'aria-label': `${name} page`});
    }

    /** Sorting by the same column again reverses the order.
     * @param {number} position */
    sort(position) {
        const descends = this.headings[position].getAttribute('aria-sort') === 'ascending';
        this.headings.forEach(heading => heading.removeAttribute('aria-sort'));
        this.headings[position].setAttribute('aria-sort', descends ? 'descending' : 'ascending');
        this.sorted = sortedBy(this.rows, this.columns[position], descends ? -1 : 1);
        this.filter(this.input.value);
    }

    /** @param {string} words A row must pass them all. */
    filter(words) {
        const tests = words.split(/\s+/).filter(Boolean).map(word => testOf(this.columns, word));
        this.input.value = words;
        this.matching = this.sorted.filter(row => tests.every(test => test(row)));
        this.turnTo(0);
    }

    /** Turns to the row's page, unless the filter hides it.
     * @param {Row} row */
    reveal(row) {
        const position = this.matching.indexOf(row);
        this.turnTo(position < 0 ? this.page : Math.floor(position / this.options.pageSize));
    }

    /** @param {number} page */
    turnTo(page) {
        const {noun, pageSize} = this.options, count = this.matching.length;
        const lastPage = Math.max(Math.ceil(count / pageSize) - 1, 0);
        this.page = Math.min(page, lastPage);
        const first = this.page * pageSize, shown = this.matching.slice(first, first + pageSize);
        this.body.replaceChildren(...shown.map(row => this.line(row)));
        this.range.textContent = (lastPage ? `${wholeText(first + 1)}–${wholeText(first + shown.length)} of ` : '') +
            countText(count, noun);
        this.back.forEach(turner => Object.assign(turner, {hidden: !lastPage, disabled: this.page === 0}));
        this.forth.forEach(turner => Object.assign(turner, {hidden: !lastPage, disabled: this.page === lastPage}));
    }

    /** @param {Row} row */
    line(row) {
        return html('tr', {class: this.options.kindOf(row)}, ...this.columns.map(column =>
            html('td', {class: this.classOf(column)}, column.cell ? column.cell(row) : column.text(row))));
    }
}
