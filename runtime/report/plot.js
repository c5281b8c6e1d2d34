// Scales, axes and marks for the charts, in SVG.

const PLOT = {width: 560, height: 280, left: 68, right: 544, top: 14, bottom: 236};

/** @typedef {{low: number, high: number, ticks: number[], share: (value: number) => number}} Scale */

/** With round ticks, of which none are closer than `leastStep`.
 * @param {number} low @param {number} high @param {number} leastStep @returns {Scale} */
function linearScale(low, high, leastStep) {
    const rough = Math.max((high - low) / 6, leastStep), power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find(multiple => multiple * power >= rough) ?? 10), first = Math.ceil(low / step);
    const ticks = Array.from({length: 8}, (_, at) => (first + at) * step).filter(tick => tick <= high);
    return {low, high, ticks, share: value => (value - low) / (high - low)};
}

/** @param {number} low @param {number} high @returns {Scale} */
function logScale(low, high) {
    const decades = Math.log10(high) - Math.log10(low), stride = Math.ceil(decades / 8);
    const first = Math.floor(Math.log10(low)), multiples = decades < 1.2 ? [1, 2, 3, 5, 7] : [1, 2, 5];
    const powers = Array.from({length: 10}, (_, at) => 10 ** (first + at * stride));
    const round = decades < 2.5 ? powers.flatMap(power => multiples.map(multiple => multiple * power)) : powers;
    const ticks = decades < 0.7 ? linearScale(low, high, 0).ticks : round.filter(tick => tick >= low && tick <= high);
    return {low, high, ticks, share: value => (Math.log10(value) - Math.log10(low)) / decades};
}

/** Also keeps what is off the scale, or no number, on the plot.
 * @param {number} from @param {number} to @param {number} share */
function coordinate(from, to, share) {
    return Math.round(10 * (from + (to - from) * Math.min(Math.max(share || 0, 0), 1))) / 10;
}

/** @typedef {{scale: Scale, text: (tick: number) => string, title: string}} Ruler */

class Plot {
    /** @param {Ruler} across @param {Ruler} up */
    constructor(across, up) {
        const {width, height, left, right, top, bottom} = PLOT;
        this.x = (/** @type {number} */ value) => coordinate(left, right, across.scale.share(value));
        this.y = (/** @type {number} */ value) => coordinate(bottom, top, up.scale.share(value));
        this.element = svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img',
            'aria-label': `${up.title} against ${across.title}`});
        for (const tick of across.scale.ticks) {
            this.path('grid', `M${this.x(tick)} ${top}V${bottom}`);
            this.label('tick across', this.x(tick), bottom + 16, across.text(tick), 'middle');
        }
        for (const tick of up.scale.ticks) {
            this.path('grid', `M${left} ${this.y(tick)}H${right}`);
            this.label('tick up', left - 6, this.y(tick), up.text(tick), 'end');
        }
        this.path('frame', `M${left} ${top}V${bottom}H${right}`);
        this.label('title', (left + right) / 2, height - 8, across.title, 'middle');
        this.label('title', -(top + bottom) / 2, 7, up.title, 'middle').setAttribute('transform', 'rotate(-90)');
    }

    /** @param {string} kind @param {string} steps */
    path(kind, steps) {
        this.element.append(svg('path', {class: kind, d: steps}));
    }

    /** @param {string} kind @param {number} x @param {number} y @param {string} text @param {string} anchor */
    label(kind, x, y, text, anchor) {
        return this.element.appendChild(svg('text', {class: kind, x, y, 'text-anchor': anchor}, text));
    }

    /** @param {string} kind @param {number} x @param {number} y @param {string} tip */
    dot(kind, x, y, tip, radius = 6) {
        this.element.append(svg('circle', {class: kind, cx: x, cy: y, r: radius}, svg('title', {}, tip)));
    }
}

/** @param {[kind: string, text: string][]} items */
function legend(items) {
    return html('p', {class: 'legend'}, ...items.map(([kind, text]) => html('span', {class: kind}, text)));
}
