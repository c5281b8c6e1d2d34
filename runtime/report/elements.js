// Builds the document. Text only ever becomes a text node or an attribute's value, so nothing in a log is markup.

/** @typedef {Node | string | false} Child False and '' stand for none. */
/** @typedef {Record<string, string | number>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function furnish(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        if (value !== '')
            element.setAttribute(name, String(value));
    for (const child of children)
        if (child)
            element.append(child);
    return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes, ...children) {
    return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
    return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id @param {string} title @param {Child[]} children */
function card(id, title, ...children) {
    return html('section', {id, class: 'card'}, html('h3', {}, title), ...children);
}

/** @param {string} text */
function caption(text) {
    return html('p', {class: 'caption'}, text);
}

/** @param {string} label @param {() => void} act @param {Attributes} attributes */
function button(label, act, attributes = {}) {
    const element = html('button', {type: 'button', ...attributes}, label);
    element.addEventListener('click', act);
    return element;
}

/** @param {string} label @param {string[]} options */
function menu(label, options) {
    return html('select', {'aria-label': label}, ...options.map(option => html('option', {}, option)));
}

/** A bar that fills `share` of its track.
 * @param {string} kind @param {number} share */
function bar(kind, share) {
    const element = html('span', {class: `bar ${kind}`});
    element.style.width = `${100 * Math.min(Math.max(share, 0), 1)}%`;
    return element;
}
