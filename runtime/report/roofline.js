// Draws the roofline that cli/roofline.c has worked out.

/** @typedef {{name: string, intensity: number, rate: number}} Standing */

/** @param {Roofline} roofline @param {number} intensity */
function roofAt(roofline, intensity) {
    return Math.min(roofline.peak_operations_per_s, intensity * roofline.peak_bytes_per_s);
}

/** @param {Roofline} roofline @param {Standing} point */
function standingText(roofline, {name, intensity, rate}) {
    const roof = roofAt(roofline, intensity), limit = roof < roofline.peak_operations_per_s ? 'DRAM' : 'compute';
    return `The ${name} does ${amountText(rate)} ${roofline.operation}s a second ` +
        `${intensity < Infinity ? `at ${amountText(intensity)} per byte` : 'with no DRAM traffic'}: ` +
        `${(100 * rate / roof).toFixed(0)}% of the ${limit} roof.`;
}

/** Wide enough for the ridge and the points.
 * @param {Roofline} roofline @param {Standing[]} points */
function roofPlot(roofline, points) {
    const {operation, peak_operations_per_s: peak, peak_bytes_per_s: bandwidth} = roofline, ridge = peak / bandwidth;
    const intensities = extent([ridge, ...points.map(({intensity}) => intensity).filter(Number.isFinite)]);
    const across = logScale(Math.min(intensities.low / 4, ridge / 30), intensities.high * 10);
    const rates = extent([peak, across.low * bandwidth, ...points.map(({rate}) => rate)]);
    const plot = new Plot({scale: across, text: amountText, title: `${operation}s per byte of DRAM traffic`},
        {scale: logScale(rates.low / 1.5, rates.high * 2.5), text: amountText, title: `${operation}s per second`});
    const roof = `M${PLOT.left} ${plot.y(across.low * bandwidth)}L${plot.x(ridge)} ${plot.y(peak)}H${PLOT.right}`;
    plot.path('attainable', `${roof}V${PLOT.bottom}H${PLOT.left}Z`);
    plot.path('roof', roof);
    plot.label('peak', PLOT.right - 4, plot.y(peak) - 10, `peak ${amountText(peak)}/s`, 'end');
    plot.label('peak', PLOT.left + 8, plot.y(peak) - 10, `DRAM ${amountText(bandwidth, 'B/s')}`, 'start');
    return plot;
}

/** @param {Entry} entry */
function rooflineCard({roofline}) {
    if (!roofline)
        return false;
    const points = roofline.points.map(({name, operations, bytes, time_us: timeUs}) =>
        ({name, intensity: operations / bytes, rate: 1e6 * operations / timeUs}));
    const plot = roofPlot(roofline, points);
    plot.path('move', `M${points.map(({intensity, rate}) => `${plot.x(intensity)} ${plot.y(rate)}`).join('L')}`);
    for (const point of points)
        plot.dot(point.name, plot.x(point.intensity), plot.y(point.rate), standingText(roofline, point));
    return card('roofline', 'Roofline', legend(points.map(({name}) => [name, name])), plot.element,
        caption(points.map(point => standingText(roofline, point)).join(' ')));
}
