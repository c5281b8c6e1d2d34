// The best time so far against the time spent tuning, over the trials that it came from.

/** @typedef {{x: number, variant: Variant}} Trial */

/** By the clock, what earlier runs found is known from the start.
 * @param {Entry} entry @param {boolean} hasClock @returns {Trial[]} */
function trialsOf(entry, hasClock) {
    return entry.variants.filter(wasLaunched)
        .map((variant, at) => ({x: hasClock ? variant.afterS ?? 0 : at + 1, variant}))
        .sort((first, second) => first.x - second.x);
}

/** @param {Plot} plot @param {{x: number, timeUs: number}[]} points @param {number} endX */
function drawBestSoFar(plot, points, endX) {
    let bestUs = Infinity, steps = '';
    for (const {x, timeUs} of points) {
        if (timeUs < bestUs) {
            steps += steps ? `H${plot.x(x)}V${plot.y(timeUs)}` : `M${plot.x(x)} ${plot.y(timeUs)}`;
            bestUs = timeUs;
        }
    }
    plot.path('best', `${steps}H${plot.x(endX)}`);
}

/** A few trials each get a dot with a tip. Many share one path, with one dot for those that overlap.
 * @param {Plot} plot @param {Entry} entry @param {{x: number, variant: Timed}[]} trials */
function drawTrials(plot, entry, trials) {
    const mostDots = 300;
    if (trials.length > mostDots) {
        const dots = trials.map(({x, variant}) => `M${Math.round(plot.x(x))} ${Math.round(plot.y(variant.timeUs))}h0`);
        plot.path('cloud', [...new Set(dots)].join(''));
        return;
    }
    for (const {x, variant} of trials) {
        const tip = `${configText(entry, variant)}: ${timeText(variant.timeUs)}`;
        plot.dot('trial', plot.x(x), plot.y(variant.timeUs), tip, 3);
    }
}

/** @param {number[]} timesUs @param {number} endX @param {boolean} hasClock */
function progressPlot(timesUs, endX, hasClock) {
    const {low, high} = extent(timesUs), across = hasClock ?
        {scale: linearScale(0, endX, 0), text: roundedText, title: 'tuning time (s)'} :
        {scale: linearScale(0, endX, 1), text: wholeText, title: 'trial number'};
    const text = (/** @type {number} */ tick) => timeText(tick, 3).replace(/\.0+ /, ' ');
    return new Plot(across, {scale: logScale(low / 1.12, high * 1.12), text, title: 'time'});
}

/** @param {Entry} entry */
function progressCard(entry) {
    const hasClock = entry.variants.some(variant => variant.afterS !== null), trials = trialsOf(entry, hasClock);
    const timed = trials.flatMap(({x, variant}) => isTimed(variant) ? [{x, variant}] : []);
    if (!timed.length)
        return false;
    const originalUs = entry.original.timeUs, winner = timed.find(({variant}) => isWinner(entry, variant));
    const points = timed.map(({x, variant}) => ({x, timeUs: variant.timeUs}));
    if (originalUs !== null)
        points.unshift({x: 0, timeUs: originalUs});
    const endX = Math.max(trials[trials.length - 1].x, hasClock ? entry.tuningS : 0, 0.001);
    const plot = progressPlot(points.map(({timeUs}) => timeUs), endX, hasClock);
    drawTrials(plot, entry, timed);
    if (originalUs !== null)
        plot.path('baseline', `M${PLOT.left} ${plot.y(originalUs)}H${PLOT.right}`);
    drawBestSoFar(plot, points, endX);
    if (winner)
        plot.dot('winner', plot.x(winner.x), plot.y(winner.variant.timeUs), configText(entry, winner.variant));
    return card('progress', `Best time against ${hasClock ? 'tuning time' : 'trial number'}`,
        legend([['line best', 'best so far'], ['line baseline', 'original'], ['trial', 'a trial'],
            ['winner', 'winner']]),
        plot.element, caption(progressText(winner, hasClock)));
}

/** @param {Trial | undefined} winner @param {boolean} hasClock */
function progressText(winner, hasClock) {
    if (!hasClock)
        return `${winner ? `The winner was trial ${wholeText(winner.x)}. ` : ''}` +
            'The log does not say when trials ran, as for a stored decision or a replay, so they are counted instead.';
    if (!winner)
        return '';
    return winner.variant.afterS === null ? 'The winner was known from an earlier run.' :
        `The winner was found after ${timeText(1e6 * winner.x, 3)}.`;
}
