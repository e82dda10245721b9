"use strict";
/* A row for each name, a bar for each interval, coloured by outcome and as tall as it is long. */
/* global make, dataOf, duration */

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} outcome
 * @property {"interval" | "event" | "own"} kind
 * @property {number} count
 * @property {number[]} items Start, length and line of each.
 * @typedef {{name: string, lanes: Lane[], longest: number}} TimelineRow
 */

const OUTCOME_COLOURS = ["#3f83e0", "#e0552f", "#1fa392", "#c352c9", "#b58d0e", "#6f9a22", "#d6497f"];
const UNPAIRED_COLOUR = "#8b93a0";
const ROW_HEIGHT = 30;
const TOP = 36;

/**
 * @param {Lane} lane
 * @returns {number}
 */
function longestOf(lane) {
  return lane.items.reduce((longest, item, i) => (i % 3 === 1 ? Math.max(longest, item) : longest), 0);
}

class Timeline {
  /** @param {HTMLElement} holder */
  constructor(holder) {
    /** @type {{lengthMs: number, clockMs: number | null, lanes: Lane[], lanesLeftOut: number}} */
    this.data = dataOf(holder);
    this.holder = holder;
    this.findings = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".finding[data-from]")]);
    /** @type {HTMLElement | null} */
    this.chosen = null;
    this.rows = this.groupLanes();
    this.colours = this.pickColours();
    this.from = 0;
    this.to = 1;
    this.left = 0;
    this.scale = 1;
    this.addControls();
    this.canvas = make(holder, "canvas");
    this.readout = make(holder, "p", "readout place");
    this.listen();
    this.showAll();
  }

  /** @returns {TimelineRow[]} */
  groupLanes() {
    /** @type {Map<string, TimelineRow>} */
    const rows = new Map();
    for (const lane of this.data.lanes.filter((each) => each.kind !== "own")) {
      const row = rows.get(lane.name) || { name: lane.name, lanes: [], longest: 0.001 };
      rows.set(lane.name, row);
      row.lanes.push(lane);
      row.longest = Math.max(row.longest, longestOf(lane));
    }
    // The rarest outcome is drawn last, on top.
    rows.forEach((row) => row.lanes.sort((a, b) => b.count - a.count));
    return [...rows.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** @returns {Map<string, string>} The quickest outcome is calm blue, and the slowest is orange. */
  pickColours() {
    /** @type {Map<string, number>} */
    const longest = new Map();
    for (const lane of this.rows.flatMap((row) => row.lanes))
      longest.set(lane.outcome, Math.max(longest.get(lane.outcome) || 0, longestOf(lane)));
    longest.delete("");
    const outcomes = [...longest].sort((a, b) => b[1] - a[1]).map(([outcome]) => outcome);
    const paired = outcomes.filter((outcome) => !/^\((open|orphan|restarted|evicted)\)$/.test(outcome));
    const [calm, ...others] = OUTCOME_COLOURS;
    const colours = new Map([["", calm]]);
    paired.forEach((outcome, i) => colours.set(outcome, i === paired.length - 1 ? calm : others[i % others.length]));
    for (const outcome of outcomes) if (!colours.has(outcome)) colours.set(outcome, UNPAIRED_COLOUR);
    return colours;
  }

  addControls() {
    const controls = make(this.holder, "div", "controls");
    make(controls, "button", "", "+").onclick = () => this.zoom(0.4, 0.5);
    make(controls, "button", "", "\u2212").onclick = () => this.zoom(2.5, 0.5);
    make(controls, "button", "", "All").onclick = () => this.showAll();
    for (const [outcome, colour] of [...this.colours].slice(1, 16)) {
      const entry = make(controls, "span");
      make(entry, "i").style.background = colour;
      make(entry, "span", "", outcome);
    }
    const notes = ["Drag to pan; pinch or double-click to zoom."];
    if (this.data.lanes.some((lane) => lane.name === "sampling")) notes.push("Shaded: under sampling.");
    if (this.data.lanes.some((lane) => lane.items.length < lane.count * 3)) notes.push("Dense rows show their slowest.");
    if (this.data.lanesLeftOut) notes.push(`${this.data.lanesLeftOut} records are not drawn.`);
    make(controls, "span", "faint", notes.join(" "));
  }

  listen() {
    const { canvas } = this;
    /** @type {(event: MouseEvent) => number} */
    const shareOf = (event) => (event.offsetX - this.gutter()) / (canvas.clientWidth - this.gutter());
    for (const finding of this.findings) {
      finding.onclick = () => this.choose(finding);
      finding.onkeydown = (event) => event.key === "Enter" && this.choose(finding);
    }
    canvas.ondblclick = (event) => this.zoom(0.25, shareOf(event));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 100), shareOf(event));
    };
    canvas.onpointermove = (event) => {
      const shift = event.buttons ? -event.movementX * this.msPerPixel() : 0;
      if (shift) this.show(this.from + shift, this.to + shift);
      this.describe(this.from + shareOf(event) * (this.to - this.from), event.offsetY);
    };
    window.addEventListener("resize", () => this.draw());
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
  }

  /** @returns {number} The width of the names. */
  gutter() {
    return Math.min(170, this.canvas.clientWidth / 3);
  }

  /** @returns {number} */
  msPerPixel() {
    return (this.to - this.from) / (this.canvas.clientWidth - this.gutter());
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    this.from = from;
    this.to = Math.max(to, from + 0.01);
    this.holder.dataset.view = `${this.from} ${this.to}`;
    this.draw();
  }

  showAll() {
    const length = Math.max(this.data.lengthMs, 1);
    this.show(-length * 0.01, length * 1.01);
  }

  /**
   * @param {number} factor
   * @param {number} share Where across the view the fixed point is.
   */
  zoom(factor, share) {
    const width = this.to - this.from;
    const fixed = this.from + share * width;
    if (width * factor > Math.max(this.data.lengthMs, 1) * 1.02) this.showAll();
    else this.show(fixed - share * width * factor, fixed + (1 - share) * width * factor);
  }

  /** @param {HTMLElement} finding */
  choose(finding) {
    if (this.chosen) this.chosen.classList.remove("chosen");
    this.chosen = finding;
    finding.classList.add("chosen");
    const from = Number(finding.dataset.from);
    const to = Number(finding.dataset.to);
    const margin = Math.max(to - from, 100);
    this.show(from - margin, to + margin);
    this.readout.textContent = [...finding.children].map((part) => part.textContent).join("  ");
    this.holder.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {number} ms
   * @param {number} digits Of the second's fraction.
   * @returns {string}
   */
  clock(ms, digits) {
    if (this.data.clockMs === null) return `${(ms / 1000).toFixed(digits)} s`;
    return new Date(Math.round(this.data.clockMs + ms)).toISOString().slice(11, digits ? 20 + Math.min(digits, 3) : 19);
  }

  /**
   * Names the longest item under the pointer.
   * @param {number} ms
   * @param {number} y
   */
  describe(ms, y) {
    const row = this.rows[Math.floor((y - TOP) / ROW_HEIGHT)];
    const slack = 3 * this.msPerPixel();
    let longest = -1;
    for (const { name, outcome, kind, items } of row ? row.lanes : []) {
      for (let i = 0; i < items.length; i += 3) {
        const [start, length, line] = [items[i], items[i + 1], items[i + 2]];
        if (ms < start - slack || ms > start + length + slack || length <= longest) continue;
        longest = length;
        const lasted = kind === "interval" ? duration(length) : "";
        this.readout.textContent = [this.clock(start, 3), name, lasted, outcome, `line ${line}`].join("  ");
      }
    }
  }

  /**
   * Fills a stretch of time, at least `least` pixels wide.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} start
   * @param {number} length
   * @param {number} y
   * @param {number} height
   * @param {number} least
   */
  bar(pen, start, length, y, height, least) {
    if (start > this.to || start + length < this.from) return;
    const left = (Math.max(start, this.from) - this.from) / this.scale;
    const right = (Math.min(start + length, this.to) - this.from) / this.scale;
    pen.fillRect(this.left + left, y, Math.max(right - left, least), height);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {(name: string) => string} colour
   * @param {number} height
   */
  drawBackdrop(pen, colour, height) {
    const power = 10 ** Math.floor(Math.log10(this.scale * 110));
    const step = power * ([1, 2, 5].find((times) => power * times >= this.scale * 110) || 10);
    const offset = (this.data.clockMs || 0) % step;
    for (let tick = Math.ceil((this.from + offset) / step) * step - offset; tick < this.to; tick += step) {
      pen.fillStyle = colour("line");
      this.bar(pen, tick, 0, 0, height, 1);
      pen.fillStyle = colour("faint");
      pen.fillText(this.clock(tick, step < 1000 ? 3 : 0), this.left + (tick - this.from) / this.scale + 4, 9);
    }
    for (const { name, items } of this.data.lanes.filter((lane) => lane.kind === "own")) {
      const isMark = name === "mark";
      pen.fillStyle = colour(isMark ? "ink" : "unknown");
      pen.globalAlpha = isMark ? 1 : 0.15;
      for (let i = 0; i < items.length; i += 3) this.bar(pen, items[i], items[i + 1], 18, height, 1.5);
    }
    for (const finding of [...this.findings].reverse()) {
      const from = Number(finding.dataset.from);
      const length = Number(finding.dataset.to) - from;
      pen.fillStyle = colour(finding.dataset.verdict || "info");
      pen.globalAlpha = finding === this.chosen ? 0.16 : 0;
      this.bar(pen, from, length, TOP - 6, height, 4);
      pen.globalAlpha = 1;
      this.bar(pen, from, length, 22, 8, 4);
    }
    pen.globalAlpha = 1;
  }

  draw() {
    const { canvas } = this;
    const height = TOP + this.rows.length * ROW_HEIGHT;
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    if (!pen) return;
    const style = getComputedStyle(canvas);
    /** @type {(name: string) => string} */
    const colour = (name) => style.getPropertyValue(`--${name}`);
    this.left = this.gutter();
    this.scale = this.msPerPixel();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.drawBackdrop(pen, colour, height);
    pen.fillStyle = colour("faint");
    if (this.findings.length) pen.fillText("findings", 0, 26);
    for (const [index, row] of this.rows.entries()) {
      const floor = TOP + (index + 1) * ROW_HEIGHT - 1;
      pen.fillStyle = colour("line");
      pen.fillRect(0, floor, canvas.clientWidth, 1);
      pen.fillStyle = colour("ink");
      pen.fillText(row.name.length > 28 ? `${row.name.slice(0, 27)}\u2026` : row.name, 0, floor - 12, this.left - 8);
      for (const { outcome, kind, items } of row.lanes) {
        pen.fillStyle = this.colours.get(outcome) || UNPAIRED_COLOUR;
        for (let i = 0; i < items.length; i += 3) {
          const tall = kind === "event" ? 8 : 3 + (ROW_HEIGHT - 8) * Math.sqrt(items[i + 1] / row.longest);
          this.bar(pen, items[i], items[i + 1], floor - tall, tall, 1.5);
        }
      }
    }
  }
}

document.querySelectorAll("#timeline").forEach((holder) => new Timeline(/** @type {HTMLElement} */ (holder)));
