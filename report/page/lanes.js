/* Paints the timeline's axis and lanes, and says which bar is at a point. A bar is as tall as it is
 * long, and coloured by its verdict. */

const LEAST_BAR_WIDTH = 2;
const LEAST_FINDING_WIDTH = 4;
const POINTER_SLACK = 4;
const TICK_SPACING = 130;
const DATED_TICK_SPACING = 190;

/**
 * @param {Item} item
 * @returns {string} The name of a colour in the style sheet.
 */
function barColour({ verdict, series, lane }) {
  if (verdict === "fail" || verdict === "warn") return verdict;
  if (verdict === "unknown" || series.pairing !== "paired") return "unjudged";
  return series.outcome === lane.usual.outcome || lane.usual.pairing !== "paired" ? "bar" : "rare";
}

/** One canvas, as it is now. */
class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Capture} capture
   * @param {TimeView} view
   */
  constructor(canvas, capture, view) {
    this.canvas = canvas;
    this.capture = capture;
    this.view = view;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  clear() {
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
  }

  /** @param {string} name */
  use(name) {
    this.pen.fillStyle = getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  /**
   * @param {number} ms
   * @returns {number} At most a little outside the canvas.
   */
  x(ms) {
    return Math.min(Math.max(((ms - this.view.from) / this.view.width()) * this.width, -10), this.width + 10);
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {number} least Width.
   * @param {number} top
   */
  fillSpan(from, to, least, top = 0) {
    this.pen.fillRect(this.x(from), top, Math.max(this.x(to) - this.x(from), least), this.height - top);
  }

  /**
   * @param {Item} item
   * @returns {{left: number, width: number, top: number}}
   */
  box(item) {
    const left = this.x(item.start);
    const share = item.series.kind === "event" ? 0.4 : Math.sqrt(item.length / (item.lane.longest || 1));
    const width = Math.max(this.x(item.start + item.length) - left, item.verdict ? LEAST_FINDING_WIDTH : LEAST_BAR_WIDTH);
    return { left, width, top: this.height - 4 - (this.height - 8) * share };
  }

  /**
   * @param {Lane} lane
   * @returns {Item[]}
   */
  inView(lane) {
    return lane.items.filter((item) => item.start <= this.view.to && item.start + item.length >= this.view.from);
  }

  /** @returns {{moments: number[], digits: number}} */
  ticks() {
    const { data } = this.capture;
    const spacing = datePrefix(data.clocks[0], 0) ? DATED_TICK_SPACING : TICK_SPACING;
    const least = (this.view.width() / Math.max(this.width, 1)) * spacing;
    const power = 10 ** Math.floor(Math.log10(least));
    const minutes = [1, 2, 5, 10, 30, 60, 120, 360, 720, 1440, 2880, 10080].map((count) => count * 6e4);
    const decimal = [1, 2, 5, 10].map((times) => times * power);
    const step = [...(least > 20000 ? [30000, ...minutes] : []), ...decimal].find((each) => each >= least) || least;
    const moments = [];
    for (const clock of data.clocks) {
      const offset = (clock.originUs % (step * 1000)) / 1000;
      const from = clock === data.clocks[0] ? this.view.from : Math.max(this.view.from, clock.from);
      const to = clock === data.clocks[data.clocks.length - 1] ? this.view.to : Math.min(this.view.to, clock.to);
      for (let n = Math.ceil((from + offset) / step); n * step - offset < to; n++) moments.push(n * step - offset);
    }
    if (step < 1) return { moments, digits: 6 };
    return { moments, digits: step < 1000 ? 3 : 0 };
  }

  /**
   * @param {Lane} lane
   * @param {string} verdict
   */
  markFindings(lane, verdict) {
    let filledTo = -Infinity;
    for (const { start, length } of this.inView(lane).filter((item) => item.verdict === verdict)) {
      if (this.x(start + length) < filledTo + 1) continue;
      this.fillSpan(start, start + length, LEAST_FINDING_WIDTH, this.height - 5);
      filledTo = this.x(start + length);
    }
  }

  /** Clock times, over a mark for each finding. */
  paintAxis() {
    const { moments, digits } = this.ticks();
    this.clear();
    this.pen.font = "11px system-ui, sans-serif";
    let writtenTo = -Infinity;
    for (const moment of moments) {
      const text = clockText(clockAt(this.capture.data, moment), moment, digits);
      const right = this.x(moment) + this.pen.measureText(text).width + 4;
      if (this.x(moment) < writtenTo) continue;
      this.use("line");
      this.fillSpan(moment, moment, 1);
      this.use("faint");
      if (right < this.width) this.pen.fillText(text, this.x(moment) + 4, 12);
      writtenTo = right;
    }
    for (const verdict of ["warn", "fail"]) {
      this.use(verdict);
      for (const { from, to } of this.capture.findings.filter((each) => each.verdict === verdict))
        this.fillSpan(from, to, LEAST_FINDING_WIDTH, this.height - 5);
      for (const lane of this.capture.logged.filter((each) => each.verdict)) this.markFindings(lane, verdict);
    }
  }

  /** @param {Selected | null} selected */
  paintBackdrop(selected) {
    this.use("line");
    for (const moment of this.ticks().moments) this.fillSpan(moment, moment, 1);
    const [first, second] = this.capture.data.clocks;
    if (second) this.fillSpan(first.to, second.from, 1);
    for (const lane of this.capture.backdrops) {
      this.use(lane.usual.kind === "mark" ? "ink" : "sampling");
      for (const { start, length } of this.inView(lane)) this.fillSpan(start, start + length, 1.5);
    }
    this.use("band");
    if (selected) this.fillSpan(selected.from, selected.to, LEAST_FINDING_WIDTH);
  }

  /**
   * Fills bars, but none that an earlier one hides.
   * @param {Item[]} items By their starts.
   */
  fillBars(items) {
    let last = { left: -Infinity, width: 0, top: 0 };
    for (const item of items) {
      const box = this.box(item);
      if (box.top >= last.top && box.left + box.width <= last.left + last.width + 0.5) continue;
      this.pen.fillRect(box.left, box.top, box.width > 6 ? box.width - 1 : box.width, this.height - box.top);
      last = box;
    }
  }

  /**
   * @param {Lane} lane
   * @param {Selected | null} selected
   */
  paintLane(lane, selected) {
    const items = this.inView(lane);
    this.clear();
    this.paintBackdrop(selected);
    this.pen.globalAlpha = 0.8; // so that bars which overlap show through
    for (const colour of ["bar", "rare", "unjudged", "warn", "fail"]) {
      this.use(colour);
      this.fillBars(items.filter((item) => barColour(item) === colour));
    }
    if (!selected || !selected.item || selected.item.lane !== lane) return;
    const { left, width, top } = this.box(selected.item);
    this.use("ink");
    this.pen.globalAlpha = 1;
    this.pen.strokeStyle = this.pen.fillStyle;
    this.pen.lineWidth = 2;
    this.pen.strokeRect(left - 1, top - 1, width + 1, this.height - top);
  }

  /**
   * Of the bars that cover the point, the one that shows there: the worst, and of those the
   * shortest, since a longer one shows above it. With none, the worst and longest that is above,
   * below or just beside the point.
   * @param {Lane} lane
   * @param {number} x
   * @param {number} y
   * @returns {Item | null}
   */
  itemAt(lane, x, y) {
    const near = this.inView(lane)
      .map((item) => ({ item, ...this.box(item) }))
      .filter(({ left, width }) => x >= left - POINTER_SLACK && x <= left + width + POINTER_SLACK)
      .sort((a, b) => worstFirst(a.item, b.item));
    const under = near.filter(({ left, width }) => x >= left && x <= left + width);
    const covering = under.filter(({ item, top, width }) => y >= top && (item.verdict || width > LEAST_FINDING_WIDTH));
    const found = covering.filter(({ item }) => item.verdict === covering[0].item.verdict).pop() || under[0] || near[0];
    return found ? found.item : null;
  }
}
