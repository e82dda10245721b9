/* Ties the report's buttons, its timeline and its selection together. */

class ReportPage {
  /** @param {Capture} capture */
  constructor(capture) {
    this.capture = capture;
    /** @type {HTMLElement | null} The button that led to the selection. */
    this.opener = null;
    this.timeline = new Timeline(/** @type {HTMLElement} */ (document.getElementById("timeline")), capture, (item) => this.pick(item));
    this.panel = new SelectionPanel(/** @type {HTMLElement} */ (document.getElementById("selection")), capture, {
      toItem: (item) => {
        this.pick(item);
        this.panel.heading.focus({ preventScroll: true });
      },
      toPin: (pin) => this.timeline.view.frame(this.showPin(pin)),
      back: () => this.opener && this.opener.focus(),
    });
    const buttons = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-pin], [data-cause]")]);
    for (const button of buttons) this.listen(button);
    for (const button of buttons) this.date(button);
    this.panel.backButton.hidden = true;
    const first = buttons.find((button) => !button.closest("table"));
    if (first) this.showTarget(this.explainedLike(first));
    this.timeline.draw();
  }

  /**
   * @param {HTMLElement} button
   * @returns {HTMLElement} Of its rule's findings the worst that has a cause, or else itself.
   */
  explainedLike(button) {
    const rule = button.closest(".finding");
    const listed = /** @type {HTMLElement[]} */ (rule ? [...rule.querySelectorAll("[data-pin]")] : []);
    return listed.find(({ dataset }) => this.capture.data.pins[Number(dataset.pin)].cause) || button;
  }

  /**
   * Puts the day before a button's time of day, where the capture has several.
   * @param {HTMLElement} button
   */
  date(button) {
    const pin = this.capture.data.pins[Number(button.dataset.pin)];
    if (!pin || !/^\d\d:\d\d:\d\d/.test(button.textContent || "")) return;
    const item = this.capture.itemOf(pin);
    button.prepend(datePrefix(clockAt(this.capture.data, pin.from), pin.from + (item ? item.skew : 0)));
  }

  /**
   * A click anywhere on a button's line counts, unless it ends a selection of text.
   * @param {HTMLElement} button
   */
  listen(button) {
    const target = /** @type {HTMLElement} */ (button.closest(".line") || button);
    target.classList.add("selectable");
    target.onclick = (event) => {
      if (event.target === button || !String(getSelection())) this.follow(button);
    };
  }

  /**
   * @param {Item} item
   * @returns {Selected}
   */
  showItem(item) {
    const to = Math.round((item.start + item.length) * 1000) / 1000;
    return this.show({ from: item.start, to, item, pins: this.capture.pinsAt(item) });
  }

  /**
   * @param {Pin} pin
   * @returns {Selected}
   */
  showPin(pin) {
    const item = this.capture.itemOf(pin);
    return item ? this.showItem(item) : this.show({ from: pin.from, to: pin.to, item, pins: [pin] });
  }

  /**
   * @param {Selected} selected
   * @returns {Selected}
   */
  show(selected) {
    this.timeline.mark(selected);
    this.panel.show(selected);
    return selected;
  }

  /**
   * @param {CauseGroup} cause
   * @returns {Selected} Its longest occurrence.
   */
  showCause(cause) {
    const longest = this.showPin(this.capture.data.pins[cause.pins[0]]);
    if (cause.count > 1) this.panel.showCause(cause);
    return longest;
  }

  /**
   * @param {HTMLElement} button
   * @returns {Selected}
   */
  showTarget({ dataset }) {
    const { causes, pins } = this.capture.data;
    const { view } = this.timeline;
    if (dataset.cause) {
      const cause = causes[Number(dataset.cause)];
      this.panel.listMembers(cause.count > 1 ? cause : undefined, { text: `All ${cause.count.toLocaleString("en-US")}`, show: () => view.frame(this.showCause(cause)) });
      return this.showCause(cause);
    }
    const pin = pins[Number(dataset.pin)];
    const startsWithOffender = !pin.offenders || pin.offenders.pins.slice(0, 1).some((first) => pins[first].item === pin.item);
    this.panel.listMembers(pin.offenders, startsWithOffender ? undefined : { text: "The whole group", show: () => view.frame(this.showPin(pin)) });
    return this.showPin(pin);
  }

  /**
   * Takes the reader from a button in the text to what it points at.
   * @param {HTMLElement} button
   */
  follow(button) {
    this.opener = button;
    this.panel.backButton.hidden = false;
    this.timeline.view.frame(this.showTarget(button));
    this.timeline.holder.scrollIntoView();
    this.panel.heading.focus({ preventScroll: true });
  }

  /**
   * Selects a bar, and leaves the zoom and the focus alone.
   * @param {Item} item
   */
  pick(item) {
    const { view } = this.timeline;
    this.panel.listMembers(undefined);
    this.panel.announce(item);
    const { from, to } = this.showItem(item);
    view.reveal(Math.min(Math.max(from, view.from), to));
  }
}

document.querySelectorAll("#capture").forEach((holder) => new ReportPage(new Capture(dataOf(holder))));
