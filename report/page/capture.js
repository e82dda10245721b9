/* The intervals and events that capture_data.c wrote, arranged in lanes. Times are milliseconds
 * along the axis. */

/**
 * @typedef {object} Series The records of one name that ended alike.
 * @property {number} topic
 * @property {string} name
 * @property {string} subsystem
 * @property {string} category
 * @property {string} outcome
 * @property {string} pairing
 * @property {"interval" | "event" | "sampling" | "mark"} kind
 * @property {number} resolutionMs
 * @property {number} count In the capture, whether or not they are in the page.
 * @property {boolean} isSample Rows of a profile.
 * @property {boolean} hasLane
 * @property {boolean} lacksVerdicts Some of its records may not have passed, though `verdicts` lacks them.
 *
 * @typedef {object} Details
 * @property {Record<string, string | null>} [fields] Absent where the texts were not kept.
 * @property {string} [begin]
 * @property {string} [end]
 * @property {string} [message]
 * @property {string} [process]
 * @property {number} [pid]
 * @property {string} [thread]
 * @property {string} [cause]
 * @property {string} [culprit]
 *
 * @typedef {object} Pin What a finding, a cause or a table points at.
 * @property {number | null} item
 * @property {number} from
 * @property {number} to
 * @property {string} [verdict] Only for a finding.
 * @property {string} [rule] With the next three, only for a rule's row.
 * @property {string} [message]
 * @property {string} [place]
 * @property {Members} [offenders] The records that made its group warn or fail.
 * @property {string} [cause]
 *
 * @typedef {{count: number, pins: number[]}} Members The worst first; not all may have a pin.
 * @typedef {Members & {name: string, text: string, culprit: string, samples: number}} CauseGroup
 *
 * @typedef {object} Clock A part of the axis.
 * @property {number} from
 * @property {number} to
 * @property {number} originUs What it would read at the start of the axis.
 * @property {boolean} isRelative
 * @property {boolean} hasDate
 *
 * @typedef {object} CaptureData
 * @property {Clock[]} clocks A second one is for exports that share no clock with the other inputs.
 * @property {number} unplaced Records that have no time.
 * @property {number} findingsOffBars Rows that warn or fail, pinned or not, and are not among `verdicts`.
 * @property {string[]} rules
 * @property {number[]} verdicts For each item that did not pass: its place, its severity and its rule's place.
 * @property {boolean} hasProfile
 * @property {string[]} inputs
 * @property {[number, number][]} whole Stretches in which nothing was left out.
 * @property {Series[]} series
 * @property {Pin[]} pins
 * @property {CauseGroup[]} causes
 * @property {number[]} items Eight numbers for each.
 * @property {Details[]} details
 * @property {SampleTable} samples
 *
 * @typedef {object} Item
 * @property {Series} series
 * @property {Lane} lane
 * @property {number} start
 * @property {number} length
 * @property {number} skew How far its own stamp is ahead of the axis.
 * @property {string} input
 * @property {number} line
 * @property {Details | undefined} details
 * @property {number} samples
 * @property {string} verdict Empty unless a rule failed it, warned of it or could not judge it.
 * @property {string} rule The one that did so, if `verdicts` names it.
 *
 * @typedef {object} Lane
 * @property {string} label
 * @property {Series} usual Its commonest series.
 * @property {number} count
 * @property {number} longest
 * @property {string} verdict
 * @property {Item[]} items By their starts.
 */

const NUMBERS_PER_ITEM = 8;
const VERDICTS_BY_SEVERITY = ["", "unknown", "warn", "fail"];

/**
 * @param {{verdict?: string}} judged
 * @returns {number}
 */
function severityOf({ verdict = "" }) {
  return VERDICTS_BY_SEVERITY.indexOf(verdict);
}

/**
 * @param {Series[]} allSeries
 * @returns {Map<number, Lane>} By topic. Lanes that share a name also give their subsystem.
 */
function lanesOf(allSeries) {
  /** @type {Map<number, Lane>} */
  const lanes = new Map();
  for (const series of allSeries) {
    const lane = lanes.get(series.topic) || { label: series.name, usual: series, count: 0, longest: 0, verdict: "", items: [] };
    lanes.set(series.topic, lane);
    lane.count += series.count;
    if (series.count > lane.usual.count) lane.usual = series;
  }
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const { label } of lanes.values()) uses.set(label, (uses.get(label) || 0) + 1);
  for (const lane of lanes.values()) {
    const { subsystem, category } = lane.usual;
    if (uses.get(lane.label) !== 1 && subsystem + category) lane.label += ` [${subsystem}:${category}]`;
  }
  return lanes;
}

/**
 * @param {CaptureData} data
 * @param {Map<number, Lane>} lanes
 * @returns {Item[]}
 */
function itemsOf(data, lanes) {
  const numbers = data.items;
  const items = [];
  for (let i = 0; i < numbers.length; i += NUMBERS_PER_ITEM) {
    const series = data.series[numbers[i]];
    const item = {
      series,
      lane: /** @type {Lane} */ (lanes.get(series.topic)),
      start: numbers[i + 1],
      length: numbers[i + 2],
      skew: numbers[i + 3],
      input: data.inputs[numbers[i + 4]],
      line: numbers[i + 5],
      details: data.details[numbers[i + 6]],
      samples: numbers[i + 7],
      verdict: series.lacksVerdicts ? "unknown" : "",
      rule: "",
    };
    item.lane.items.push(item);
    item.lane.longest = Math.max(item.lane.longest, item.length);
    items.push(item);
  }
  for (let i = 0; i < data.verdicts.length; i += 3) {
    const item = items[data.verdicts[i]];
    item.verdict = VERDICTS_BY_SEVERITY[data.verdicts[i + 1]];
    item.rule = data.rules[data.verdicts[i + 2]];
  }
  for (const lane of lanes.values()) lane.items.sort((a, b) => a.start - b.start || a.line - b.line);
  return items;
}

/**
 * @param {Lane} a
 * @param {Lane} b
 * @returns {number}
 */
function findingsFirst(a, b) {
  return severityOf(b) - severityOf(a) || (a.label < b.label ? -1 : 1);
}

class Capture {
  /** @param {CaptureData} data */
  constructor(data) {
    const lanes = lanesOf(data.series);
    this.data = data;
    this.items = itemsOf(data, lanes);
    this.findings = data.pins.filter((pin) => pin.verdict);
    for (const finding of this.findings) {
      const item = this.itemOf(finding);
      if (item && severityOf(finding) > severityOf(item)) item.verdict = finding.verdict || "";
    }
    for (const item of this.items) if (item.verdict !== "unknown" && severityOf(item) > severityOf(item.lane)) item.lane.verdict = item.verdict;
    const onlyPinned = this.findings.filter((pin) => pin.item === null || !this.items[pin.item].rule);
    this.unmarked = data.findingsOffBars - onlyPinned.length;
    const all = [...lanes.values()].sort(findingsFirst);
    this.backdrops = all.filter(({ usual }) => usual.kind === "sampling" || usual.kind === "mark");
    this.logged = all.filter((lane) => !this.backdrops.includes(lane));
    this.running = this.logged.filter((lane) => !lane.usual.isSample);
    this.drawn = this.logged.filter((lane) => lane.usual.hasLane);
    this.first = this.items.reduce((first, item) => Math.min(first, item.start), 0);
    this.last = this.items.reduce((last, item) => Math.max(last, item.start + item.length), data.clocks[data.clocks.length - 1].to);
  }

  /**
   * @param {Pin} pin
   * @returns {Item | null}
   */
  itemOf(pin) {
    return pin.item === null ? null : this.items[pin.item];
  }

  /**
   * @param {Item} item
   * @returns {Pin[]}
   */
  pinsAt(item) {
    return this.data.pins.filter((pin) => this.itemOf(pin) === item);
  }

  /**
   * @param {Item} item
   * @returns {Pin[]} The findings about groups that it made warn or fail.
   */
  groupsOf(item) {
    return this.findings.filter(({ offenders }) => offenders && offenders.pins.some((pin) => this.itemOf(this.data.pins[pin]) === item));
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {Item[][]} By lane, those that run at some time in between. Touching an end is not enough.
   */
  during(from, to) {
    /** @type {(item: Item) => boolean} */
    const overlaps = ({ start, length }) => {
      const end = Math.round((start + length) * 1000) / 1000;
      return length && from < to ? start < to && end > from : start <= to && end >= from;
    };
    return this.running.map((lane) => lane.items.filter(overlaps));
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {boolean} Whether the page surely has every record in between.
   */
  isWhole(from, to) {
    if (this.running.every((lane) => lane.items.length === lane.count)) return true;
    return this.data.whole.some(([first, last]) => first <= from && to <= last);
  }
}
