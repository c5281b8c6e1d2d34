// The page's data, as cli/report_data.c writes it. Only the type checker reads this file.

/**
 * @typedef {object} Run
 * @property {string} program
 * @property {string} started
 * @property {string} version
 * @property {string[]} notes
 * @property {CounterTitle[]} counterTitles
 * @property {Entry[]} entries
 */

/**
 * @typedef {object} Entry One site at one shape.
 * @property {string} name
 * @property {string} file
 * @property {number} line
 * @property {string} device
 * @property {string} shape
 * @property {string} decision
 * @property {string} reason
 * @property {boolean} isUnfinished
 * @property {number} trials
 * @property {number} tuningS
 * @property {number} spaceSize
 * @property {string} searchNote
 * @property {string} metricName Of what was minimized; empty for time.
 * @property {boolean} hasWinner Whether a variant, and not the original, is the best.
 * @property {{name: string, declared: string[]}[]} params
 * @property {Measured} original
 * @property {Measured} best
 * @property {Variant[]} variants In the order tried.
 * @property {string[]} explanation
 * @property {string} bottleneck
 * @property {Counter[]} counters
 * @property {string} countersNote
 * @property {Roofline | null} roofline
 * @property {SourceLine[]} source
 */

/**
 * @typedef {object} Measured
 * @property {(string | null)[]} values One for each param; null where the original has no such name.
 * @property {number | null} timeUs
 * @property {number | null} metric The value of what was minimized, unless that is time.
 */

/** @typedef {Measured & {status: string, detail: string, afterS: number | null}} Variant */
/** @typedef {{file: string, line: number, text: string}} SourceLine */
/** @typedef {{group: string, title: string, name: string, isPercent: boolean}} CounterTitle */
/** @typedef {{value: number | null, text: string}} Reading */
/** @typedef {{row: number, original: Reading, best: Reading}} Counter `row` is a position in `counterTitles`. */
/** @typedef {{name: string, operations: number, bytes: number, time_us: number}} RooflinePoint */

/**
 * @typedef {object} Roofline See cli/roofline.h.
 * @property {string} operation
 * @property {number} peak_operations_per_s
 * @property {number} peak_bytes_per_s
 * @property {RooflinePoint[]} points
 */
