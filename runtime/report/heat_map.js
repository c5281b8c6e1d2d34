// The best time for each pair of values of two params, over all values of the others.

/** @typedef {{best: Timed | null, statuses: Set<string>}} Square */
/** @typedef {(words: string) => void} Lister Shows the variants that pass a filter. */

/** By rows.
 * @param {Entry} entry @param {Axis} down @param {Axis} across */
function squaresOf(entry, down, across) {
    /** @type {Square[][]} */
    const squares = down.groups.map(() => across.groups.map(() => ({best: null, statuses: new Set()})));
    for (const variant of entry.variants) {
        const square = squares[down.groupOf(variant)]?.[across.groupOf(variant)];
        square?.statuses.add(variant.status);
        if (square && isTimed(variant) && variant.timeUs < (square.best?.timeUs ?? Infinity))
            square.best = variant;
    }
    return squares;
}

/** @param {Entry} entry @param {Square} square @param {Scale} scale @param {() => void} list */
function heatCell(entry, {best, statuses}, scale, list) {
    if (!statuses.size)
        return html('td', {title: 'not tried'});
    if (!best)
        return html('td', {}, button('×', list, {title: [...statuses].join(', ')}));
    const cell = html('td', {class: 'heated'});
    cell.append(button(timeText(best.timeUs, 3), list, {title: configText(entry, best)}));
    cell.style.setProperty('--slowness', `${Math.round(100 * scale.share(best.timeUs) || 0)}%`);
    return cell;
}

/** @param {Entry} entry @param {number[]} params Down, then across. @param {Lister} list */
function heatTable(entry, params, list) {
    const mostGroups = 16, [down, across] = params.map(param => axisOf(entry, param, mostGroups));
    const [downName, acrossName] = params.map(param => entry.params[param].name);
    const squares = squaresOf(entry, down, across);
    const {low, high} = extent(squares.flat().flatMap(({best}) => best ? [best.timeUs] : []));
    const scale = logScale(low, high);
    const cells = down.groups.map((row, y) => across.groups.map((column, x) => heatCell(entry, squares[y][x], scale,
        () => list(`${downName}=${row.values.join()} ${acrossName}=${column.values.join()}`))));
    cells[down.groupOf(entry.original)]?.[across.groupOf(entry.original)]?.classList.add('original');
    if (entry.hasWinner)
        cells[down.groupOf(entry.best)]?.[across.groupOf(entry.best)]?.classList.add('winner');
    const headings = across.groups.map(({label}) => html('th', {scope: 'col'}, label));
    const rows = down.groups.map(({label}, y) => html('tr', {}, html('th', {scope: 'row'}, label), ...cells[y]));
    return html('table', {class: 'heat'}, html('thead', {}, html('tr', {}, html('td', {}), ...headings)),
        html('tbody', {}, ...rows));
}

/** Begins with the two params that matter most.
 * @param {Entry} entry @param {Effect[]} effects @param {Lister} list */
function heatMapCard(entry, effects, list) {
    if (effects.length < 2 || !entry.variants.some(isTimed))
        return false;
    const names = effects.map(({param}) => entry.params[param].name), holder = html('div', {class: 'scroller'});
    const menus = [menu('Rows', names), menu('Columns', names)];
    let chosen = [0, 1];
    const draw = () => {
        menus.forEach((each, at) => Object.assign(each, {selectedIndex: chosen[at]}));
        holder.replaceChildren(heatTable(entry, chosen.map(at => effects[at].param), list));
    };
    for (const each of menus) {
        each.addEventListener('change', () => {
            const wanted = menus.map(({selectedIndex}) => selectedIndex);
            chosen = wanted[0] === wanted[1] ? chosen.reverse() : wanted;
            draw();
        });
    }
    draw();
    return card('heat-map', 'Heat map',
        html('div', {class: 'controls'}, html('label', {}, 'rows ', menus[0]), html('label', {}, 'columns ', menus[1]),
            html('span', {class: 'ramp'}, 'fast', html('i', {}), 'slow')),
        holder, caption('The best time over the other params. Solid outline: the winner. Dashed: the original. ' +
            '×: none worked. Blank: not tried. Choose a cell to list its variants.'));
}
