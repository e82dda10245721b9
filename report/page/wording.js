/* Times, lengths and counts, worded as the rest of the report words them. */

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
function counted(count, noun) {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {CaptureData} data
 * @param {number} ms
 * @returns {Clock} The nearest.
 */
function clockAt({ clocks: [first, second] }, ms) {
  return second && ms > (first.to + second.from) / 2 ? second : first;
}

/**
 * @param {Clock} clock
 * @param {number} ms
 * @returns {string} As in 2026-03-02.
 */
function dayText({ originUs }, ms) {
  return new Date(Math.floor(originUs / 1000 + ms)).toISOString().slice(0, 10);
}

/**
 * @param {Clock} clock
 * @param {number} ms
 * @returns {string} The day and a space, if the capture has more than one day; or else nothing.
 */
function datePrefix(clock, ms) {
  return clock.hasDate && dayText(clock, clock.from) !== dayText(clock, clock.to) ? `${dayText(clock, ms)} ` : "";
}

/**
 * @param {Clock} clock
 * @param {number} ms Along the axis.
 * @param {number} digits Of the second's fraction: 0, 3 or 6.
 * @returns {string}
 */
function clockText(clock, ms, digits = 3) {
  const us = clock.originUs + Math.round(ms * 1000);
  const seconds = Math.floor(Math.abs(us) / 1e6);
  const fraction = digits ? `.${String(Math.abs(us) % 1e6).padStart(6, "0").slice(0, digits)}` : "";
  if (clock.isRelative) return `${us < 0 ? "-" : "+"}${seconds}${fraction}s`;
  return datePrefix(clock, ms) + new Date(seconds * 1000).toISOString().slice(11, 19) + fraction;
}

/**
 * @param {number} ms
 * @returns {string}
 */
function lengthText(ms) {
  const units = [
    { name: "ms", ms: 1, below: 999.5 },
    { name: "s", ms: 1e3, below: 999.5 },
    { name: "min", ms: 6e4, below: 120 },
  ];
  const unit = units.find((each) => ms / each.ms < each.below) || { name: "h", ms: 36e5 };
  const value = ms / unit.ms;
  return `${Number(value.toPrecision(value < 1 ? 2 : 3))} ${unit.name}`;
}

/**
 * @param {Item} item
 * @returns {string} How long it took and how it ended; empty for an event.
 */
function outcomeText({ series, length }) {
  if (series.kind === "event") return "";
  const isBrief = series.resolutionMs >= 1 && length < series.resolutionMs;
  const measured = isBrief ? `<${lengthText(series.resolutionMs)}` : lengthText(length);
  const unpaired = series.pairing === "orphan" ? "(orphan)" : `(${series.pairing}) for ${measured}`;
  return (series.pairing === "paired" ? measured : unpaired) + (series.outcome ? `, outcome ${series.outcome}` : "");
}

/**
 * @param {CaptureData} data
 * @param {Item} item
 * @returns {string}
 */
function placeText(data, item) {
  return clockText(clockAt(data, item.start), item.start + item.skew) + (item.line ? `  ${item.input}:${item.line}` : "");
}

/**
 * @param {CaptureData} data
 * @param {Item} item
 * @returns {string}
 */
function itemText(data, item) {
  return [item.verdict.toUpperCase(), item.lane.label, outcomeText(item), placeText(data, item)].filter(Boolean).join("  ");
}
