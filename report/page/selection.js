/* The panel under the timeline: the selected interval's fields, what else ran, and its samples. */

/**
 * @typedef {object} Selected
 * @property {number} from
 * @property {number} to
 * @property {Item | null} item Null for a finding that is about no one interval or event.
 * @property {Pin[]} pins
 *
 * @typedef {object} PanelLinks
 * @property {(item: Item) => void} toItem
 * @property {(pin: Pin) => void} toPin
 * @property {() => void} back
 */

const MOST_NEIGHBOURS = 12;

/**
 * @param {HTMLElement} list
 * @param {string} label
 * @param {string | undefined} text
 */
function addFact(list, label, text) {
  if (text === undefined) return;
  make(list, "dt", "", label);
  make(list, "dd", "", text);
}

/**
 * @param {HTMLElement} parent
 * @param {string} verdict
 * @param {string} text
 */
function addVerdict(parent, verdict, text) {
  const line = make(parent, "p");
  make(line, "span", `badge ${verdict}`, verdict.toUpperCase());
  line.append(` ${text}`);
}

/**
 * @param {Item} item
 * @returns {string} For one whose verdict has no pin.
 */
function bareVerdictText({ verdict, rule }) {
  if (!rule) return "The page has no room for its verdict.";
  return verdict === "unknown" ? `${rule} could not judge it.` : `${rule}: the page has no room for its message.`;
}

/**
 * @param {Item} a
 * @param {Item} b
 * @returns {number}
 */
function worstFirst(a, b) {
  return severityOf(b) - severityOf(a) || b.length - a.length;
}

class SelectionPanel {
  /**
   * @param {HTMLElement} holder
   * @param {Capture} capture
   * @param {PanelLinks} links
   */
  constructor(holder, capture, links) {
    this.holder = holder;
    this.capture = capture;
    this.links = links;
    holder.hidden = true;
    const top = make(holder, "div", "line");
    this.heading = make(top, "h2");
    this.heading.tabIndex = -1;
    this.place = make(top, "span", "place says");
    this.backButton = make(top, "button", "back", "Back");
    this.backButton.onclick = links.back;
    this.occurrences = make(holder, "div", "occurrences");
    this.body = make(holder, "div");
    this.status = make(/** @type {HTMLElement} */ (holder.parentElement), "p", "unseen");
    this.status.setAttribute("role", "status");
  }

  /**
   * @param {string} title
   * @param {string} place
   */
  start(title, place) {
    this.holder.hidden = false;
    this.heading.textContent = title;
    this.place.textContent = place;
    this.body.textContent = "";
  }

  /** @param {Item} item */
  announce(item) {
    this.status.textContent = itemText(this.capture.data, item);
  }

  /**
   * @param {Pin} pin
   * @returns {string}
   */
  memberText(pin) {
    const item = this.capture.itemOf(pin);
    const time = clockText(clockAt(this.capture.data, pin.from), pin.from + (item ? item.skew : 0));
    return `${item ? outcomeText(item) || item.lane.label : lengthText(pin.to - pin.from)} at ${time}`;
  }

  /**
   * Lets the reader step through the occurrences of a cause, or the offenders of a group.
   * @param {Members | undefined} members
   * @param {{text: string, show: () => void}} [whole] A choice before the first.
   */
  listMembers(members, whole) {
    this.occurrences.textContent = "";
    if (!members || members.pins.length + (whole ? 1 : 0) < 2) return;
    const total = members.count.toLocaleString("en-US");
    const choices = members.pins.map((index, place) => {
      const pin = this.capture.data.pins[index];
      return { text: `${place + 1} of ${total}: ${this.memberText(pin)}`, show: () => this.links.toPin(pin) };
    });
    if (whole) choices.unshift(whole);
    const previous = make(this.occurrences, "button", "select previous", "Previous");
    const next = make(this.occurrences, "button", "select next", "Next");
    const menu = make(this.occurrences, "select", "select");
    menu.setAttribute("aria-label", "Its records, the worst first");
    for (const { text } of choices) make(menu, "option", "", text);
    /** @param {number} steps */
    const step = (steps) => {
      menu.selectedIndex = (menu.selectedIndex + steps + choices.length) % choices.length;
      choices[menu.selectedIndex].show();
      this.status.textContent = choices[menu.selectedIndex].text;
    };
    menu.onchange = () => step(0);
    previous.onclick = () => step(-1);
    next.onclick = () => step(1);
    if (members.count > members.pins.length)
      make(this.occurrences, "span", "left-out", `The page has no room for ${counted(members.count - members.pins.length, "other")}.`);
  }

  /** @param {CauseGroup} cause */
  showCause(cause) {
    this.start(`${cause.name}  ${counted(cause.count, "occurrence")} of one cause`, "");
    make(this.body, "p", "code", cause.text);
    this.addSamples(this.body, cause.samples, cause.culprit, "Select an occurrence to see what it has.");
  }

  /** @param {Selected} selected */
  show(selected) {
    const { item, pins } = selected;
    if (item) this.start(`${item.lane.label}  ${outcomeText(item)}`, placeText(this.capture.data, item));
    else this.start(pins[0].rule || "Interval", pins[0].place || clockText(clockAt(this.capture.data, selected.from), selected.from));
    const columns = make(this.body, "div", "columns");
    const side = make(columns, "div", "side");
    const main = make(columns, "div");
    const findings = [...new Set([...pins.filter((pin) => pin.verdict), ...(item ? this.capture.groupsOf(item) : [])])];
    for (const { verdict = "", rule, message } of findings) addVerdict(side, verdict, `${rule}: ${message}`);
    if (item && item.verdict && !findings.some((pin) => pin.verdict === item.verdict)) addVerdict(side, item.verdict, bareVerdictText(item));
    if (item) this.addFields(side, item);
    this.addNeighbours(item && item.samples >= 0 ? side : main, selected);
    if (item && item.series.kind === "interval") this.addStacks(main, item, pins);
  }

  /**
   * @param {HTMLElement} parent
   * @param {Item} item
   */
  addFields(parent, { details, series }) {
    make(parent, "h3", "", "Fields");
    const list = make(parent, "dl", "fields");
    if (!details || !details.fields) make(parent, "p", "left-out", "The page has no room for its fields; spwatch export has them.");
    const { fields = {}, begin, end, message, process, pid, thread } = details || /** @type {Details} */ ({});
    for (const [key, value] of Object.entries(fields)) addFact(list, key, value === null ? "null" : value);
    addFact(list, "begin message", begin);
    addFact(list, "end message", end);
    addFact(list, "message", message);
    addFact(list, "subsystem", series.subsystem + series.category ? `${series.subsystem}:${series.category}` : undefined);
    addFact(list, "process", pid === undefined ? process : `${process || ""} (${pid})`);
    addFact(list, "thread", thread);
  }

  /**
   * @param {HTMLElement} parent
   * @param {Selected} selected
   */
  addNeighbours(parent, { from, to, item }) {
    const others = this.capture
      .during(from, to)
      .map((items) => items.filter((other) => other !== item).sort(worstFirst))
      .filter((items) => items.length)
      .sort((a, b) => worstFirst(a[0], b[0]));
    const isWhole = this.capture.isWhole(from, to);
    make(parent, "h3", "", "What else ran");
    const list = make(parent, "ul", "neighbours");
    for (const items of others.slice(0, MOST_NEIGHBOURS)) this.addNeighbour(make(list, "li"), items, from, isWhole);
    if (others.length > MOST_NEIGHBOURS) {
      const fold = make(parent, "details");
      make(fold, "summary", "", counted(others.length - MOST_NEIGHBOURS, "more name"));
      const rest = make(fold, "ul", "neighbours");
      for (const items of others.slice(MOST_NEIGHBOURS)) this.addNeighbour(make(rest, "li"), items, from, isWhole);
    }
    if (!isWhole) make(parent, "p", "left-out", "The timeline is thinned here, so more may have run.");
    else if (!others.length) make(parent, "p", "faint", "No other interval or event.");
    if (this.capture.data.clocks.length > 1) make(parent, "p", "left-out", "What ran in the inputs that share no clock with it is not known.");
  }

  /**
   * @param {HTMLElement} entry
   * @param {Item[]} items Of one lane, the worst first.
   * @param {number} from Where the selection starts.
   * @param {boolean} isWhole Whether no lane is thinned there.
   */
  addNeighbour(entry, items, from, isWhole) {
    const [worst] = items;
    const { lane, series, verdict } = worst;
    const offset = `${worst.start < from ? "\u2212" : "+"}${lengthText(Math.abs(worst.start - from))}`;
    const isExact = isWhole || lane.items.length === lane.count;
    const order = series.kind === "event" ? "first" : "longest";
    const rank = `, the ${verdict ? "worst" : order} of ${isExact ? "" : "at least "}${items.length.toLocaleString("en-US")}`;
    const label = [verdict.toUpperCase(), lane.label, outcomeText(worst)].filter(Boolean).join("  ");
    make(entry, "button", "select", label).onclick = () => this.links.toItem(worst);
    make(entry, "span", "faint", ` at ${offset}${items.length > 1 || !isExact ? rank : ""}`);
  }

  /**
   * @param {HTMLElement} parent
   * @param {Item} item
   * @param {Pin[]} pins
   */
  addStacks(parent, item, pins) {
    const { details = /** @type {Details} */ ({}) } = item;
    const cause = details.cause || pins.map((pin) => pin.cause).find(Boolean);
    const actions = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-about]")]);
    const action = actions.find((each) => pins.includes(this.capture.data.pins[Number(each.dataset.about)]));
    let absence = "The capture has no timed samples; spwatch trace records them.";
    if (this.capture.data.hasProfile) absence = "In the part of it that the profile covers, no sample shows its thread at work.";
    if (this.capture.data.hasProfile && item.samples === SAMPLES_NOT_TAKEN)
      absence = "The profile does not cover this interval, so what it did is not known.";
    if (action) absence = "A sample was taken for it. That has no time order, so it may hold time from outside the interval.";
    this.addSamples(parent, item.samples, details.culprit, absence, cause);
    if (!action) return;
    make(parent, "button", "select to-sample", "Show that sample").onclick = () => {
      action.setAttribute("open", "");
      action.scrollIntoView();
      /** @type {HTMLElement} */ (action.children[0]).focus();
    };
  }

  /**
   * @param {HTMLElement} parent
   * @param {number} index Of a profile.
   * @param {string | undefined} culprit
   * @param {string} absence What to say if there are none.
   * @param {string} [cause]
   */
  addSamples(parent, index, culprit, absence, cause) {
    const { samples } = this.capture.data;
    const profile = samples.profiles[index];
    make(parent, "h3", "", profile ? `Its ${counted(profile.count, "sample")}` : "Samples");
    if (cause) make(parent, "p", "code", cause);
    if (profile) showFlame(make(parent, "div", "stacks"), flameProfileOf(samples, profile, culprit));
    else if (index === SAMPLES_LEFT_OUT) make(parent, "p", "left-out", "The page has no room for its samples; see spwatch stacks --during.");
    else make(parent, "p", "faint", absence);
  }
}
