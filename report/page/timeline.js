/* The timeline: a row for each lane, and what the pointer and the keys do there. */

const TIMELINE_HELP =
  "Click a bar to select it. Drag to pan; pinch or double-click to zoom. Arrow keys go from bar to bar; + and \u2212 zoom, and 0 shows all.";
const LEGEND = { fail: "failed", warn: "warned", bar: "usual outcome", rare: "another outcome", unjudged: "unpaired or not judged" };
const LEAST_DRAG = 4;

class Timeline {
  /**
   * @param {HTMLElement} holder
   * @param {Capture} capture
   * @param {(item: Item) => void} onSelect
   */
  constructor(holder, capture, onSelect) {
    this.holder = holder;
    this.capture = capture;
    this.onSelect = onSelect;
    /** @type {Selected | null} */
    this.selected = null;
    this.view = new TimeView(capture.first, capture.last, () => this.draw());
    this.addControls();
    this.scroller = make(holder, "div", "lanes");
    const axisRow = make(this.scroller, "div", "lane axis-row");
    make(axisRow, "div", "name faint", capture.findings.length ? "findings" : "");
    this.axis = make(make(axisRow, "div", "track"), "canvas");
    this.rows = capture.drawn.map((lane) => this.addRow(lane));
    this.readout = make(holder, "p", "readout", TIMELINE_HELP);
    this.notes = make(holder, "p", "left-out");
    this.sayWhatIsLeftOut();
    this.listen();
  }

  addControls() {
    const controls = make(this.holder, "div", "controls");
    make(controls, "h2", "", "Timeline");
    const colours = new Set(this.capture.items.map(barColour));
    const entries = Object.entries(LEGEND).filter(([colour]) => colours.has(colour) && (colour !== "bar" || colours.has("rare")));
    if (this.capture.backdrops.some((lane) => lane.usual.kind === "sampling")) entries.push(["sampling", "under sampling"]);
    for (const [colour, meaning] of entries) make(controls, "span", "key", meaning).style.setProperty("--key", `var(--${colour})`);
    make(controls, "span", "left-out", "Heights compare only within a lane.");
    const buttons = make(controls, "div", "zoom");
    make(buttons, "button", "", "Zoom in").onclick = () => this.zoom(0.4);
    make(buttons, "button", "", "Zoom out").onclick = () => this.zoom(2.5);
    make(buttons, "button", "", "Show all").onclick = () => this.view.showAll();
  }

  /**
   * @param {Lane} lane
   * @returns {{lane: Lane, row: HTMLElement, canvas: HTMLCanvasElement}}
   */
  addRow(lane) {
    const row = make(this.scroller, "div", "lane");
    const name = make(row, "div", "name");
    make(name, "span", "", lane.label).title = lane.label;
    if (lane.items.length < lane.count)
      make(name, "small", "", `${lane.items.length.toLocaleString("en-US")} of ${lane.count.toLocaleString("en-US")} drawn`);
    const canvas = make(make(row, "div", "track"), "canvas");
    this.listenToPointer(canvas, lane);
    return { lane, row, canvas };
  }

  sayWhatIsLeftOut() {
    const { logged, drawn, data } = this.capture;
    const undrawn = logged.filter((lane) => !drawn.includes(lane));
    const records = undrawn.reduce((sum, lane) => sum + lane.count, 0);
    const notes = [];
    if (data.clocks.length > 1) notes.push("Right of the grey gap are exports that have no clock, so their times cannot be compared with those on the left.");
    if (drawn.some((lane) => lane.items.length < lane.count))
      notes.push("A lane that is not drawn in full keeps its slowest, and the worst of each stretch of time.");
    if (undrawn.length) notes.push(`Not drawn: ${counted(undrawn.length, "more lane")}, with ${counted(records, "record")}.`);
    if (data.unplaced) notes.push(`Not drawn: ${counted(data.unplaced, "record")} with no time.`);
    if (this.capture.unmarked > 0) notes.push(`Not marked: ${counted(this.capture.unmarked, "finding")} past the limit, or with no moment.`);
    if (data.series.some((series) => series.lacksVerdicts)) notes.push("Not every verdict is known, so a grey bar may have failed.");
    this.notes.textContent = notes.join(" ");
  }

  listen() {
    const { scroller } = this;
    scroller.tabIndex = 0;
    scroller.setAttribute("role", "application");
    scroller.setAttribute("aria-label", `Timeline. ${TIMELINE_HELP}`);
    scroller.onscroll = () => this.draw();
    scroller.onkeydown = (event) => {
      const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : this.actionFor(event.key);
      if (!action) return;
      event.preventDefault();
      action();
      this.keepPanelInView();
    };
    window.addEventListener("resize", () => this.draw());
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
  }

  /** Scrolls the timeline to the top of the window, if the panel below it has under a third of that. */
  keepPanelInView() {
    const { top, bottom } = this.holder.getBoundingClientRect();
    if (top < 0 || bottom > (innerHeight * 2) / 3) this.holder.scrollIntoView();
  }

  /**
   * @param {string} key
   * @returns {(() => void) | undefined}
   */
  actionFor(key) {
    return new Map([
      ["ArrowLeft", () => this.stepAlong(-1)],
      ["ArrowRight", () => this.stepAlong(1)],
      ["Home", () => this.stepAlong(-Infinity)],
      ["End", () => this.stepAlong(Infinity)],
      ["ArrowUp", () => this.stepAcross(-1)],
      ["ArrowDown", () => this.stepAcross(1)],
      ["+", () => this.zoom(0.4)],
      ["=", () => this.zoom(0.4)],
      ["-", () => this.zoom(2.5)],
      ["0", () => this.view.showAll()],
    ]).get(key);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Lane} lane
   */
  listenToPointer(canvas, lane) {
    /** @type {(event: MouseEvent) => Item | null} */
    const itemUnder = (event) => this.painter(canvas).itemAt(lane, event.offsetX, event.offsetY);
    let grip = { x: 0, from: 0, hasMoved: false };
    canvas.onpointerdown = (event) => {
      grip = { x: event.clientX, from: this.view.from, hasMoved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const isHeld = canvas.hasPointerCapture(event.pointerId);
      if (isHeld && Math.abs(event.clientX - grip.x) >= LEAST_DRAG) grip.hasMoved = true;
      if (isHeld && grip.hasMoved)
        this.view.show(grip.from + ((grip.x - event.clientX) / canvas.clientWidth) * this.view.width(), this.view.width());
      this.describe(itemUnder(event));
    };
    canvas.onpointerleave = () => this.describe(null);
    canvas.onclick = (event) => {
      const item = grip.hasMoved ? null : itemUnder(event);
      if (item) this.onSelect(item);
    };
    canvas.ondblclick = (event) => this.view.zoom(0.25, event.offsetX / canvas.clientWidth);
    canvas.onwheel = (event) => {
      const isZoom = event.ctrlKey || event.metaKey;
      if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      if (isZoom) this.view.zoom(Math.exp(event.deltaY / 100), event.offsetX / canvas.clientWidth);
      else this.view.pan(event.deltaX / canvas.clientWidth);
    };
    this.listenToPinch(canvas);
  }

  /**
   * Safari tells of a pinch with events of its own.
   * @param {HTMLCanvasElement} canvas
   */
  listenToPinch(canvas) {
    let lastScale = 1;
    canvas.addEventListener("gesturestart", (event) => {
      event.preventDefault();
      lastScale = 1;
    });
    canvas.addEventListener("gesturechange", (event) => {
      const { scale, clientX } = /** @type {MouseEvent & {scale: number}} */ (event);
      event.preventDefault();
      this.view.zoom(lastScale / scale, (clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth);
      lastScale = scale;
    });
  }

  /** @param {Item | null} item */
  describe(item) {
    this.readout.textContent = item ? itemText(this.capture.data, item) : TIMELINE_HELP;
    this.readout.classList.toggle("pointed", Boolean(item));
  }

  /**
   * Keeps the selection in place, if it is in view.
   * @param {number} factor
   */
  zoom(factor) {
    const share = this.selected ? ((this.selected.from + this.selected.to) / 2 - this.view.from) / this.view.width() : 0.5;
    this.view.zoom(factor, share >= 0 && share <= 1 ? share : 0.5);
  }

  /** @param {number} steps */
  stepAlong(steps) {
    const item = this.selected && this.selected.item;
    if (!item) {
      this.stepAcross(0);
      return;
    }
    const { items } = item.lane;
    this.onSelect(items[Math.min(Math.max(items.indexOf(item) + steps, 0), items.length - 1)]);
  }

  /**
   * Goes to the bar that starts nearest in another lane.
   * @param {number} steps
   */
  stepAcross(steps) {
    const item = this.selected && this.selected.item;
    const lanes = this.capture.drawn.filter((lane) => lane.items.length);
    const lane = lanes[item ? lanes.indexOf(item.lane) + steps : 0];
    const moment = this.selected ? this.selected.from : this.view.from;
    if (lane) this.onSelect(lane.items.reduce((a, b) => (Math.abs(b.start - moment) < Math.abs(a.start - moment) ? b : a)));
  }

  /**
   * A lane that is past the limit is added once something in it is selected.
   * @param {Selected} selected
   */
  mark(selected) {
    const { scroller } = this;
    const { logged, drawn } = this.capture;
    if (selected.item && logged.includes(selected.item.lane) && !drawn.includes(selected.item.lane)) {
      drawn.push(selected.item.lane);
      this.rows.push(this.addRow(selected.item.lane));
      this.sayWhatIsLeftOut();
    }
    const found = this.rows.find(({ lane }) => selected.item && selected.item.lane === lane);
    this.selected = selected;
    if (found) {
      const { offsetTop, offsetHeight } = found.row;
      scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, offsetTop + offsetHeight - scroller.clientHeight), offsetTop - this.axis.clientHeight);
    }
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @returns {Painter}
   */
  painter(canvas) {
    return new Painter(canvas, this.capture, this.view);
  }

  /** Only the rows in view are painted. */
  draw() {
    const { scrollTop, clientHeight } = this.scroller;
    const visible = this.rows.filter(({ row }) => row.offsetTop + row.offsetHeight > scrollTop && row.offsetTop < scrollTop + clientHeight);
    this.holder.dataset.view = `${this.view.from} ${this.view.to}`;
    this.painter(this.axis).paintAxis();
    for (const { lane, canvas } of visible) this.painter(canvas).paintLane(lane, this.selected);
  }
}
