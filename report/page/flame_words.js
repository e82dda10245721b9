/* What a flame graph says of its frames, and of what it leaves out. */

/**
 * @param {number} part From 0 to 1.
 * @returns {string} It is rounded as the report's text is, with a half going to the even number.
 */
function flamePercent(part) {
  const percent = 100 * part;
  if (percent > 1e-6 && percent < 0.0999999) return "<0.1 %";
  if (percent > 10 && percent % 1 === 0.5) return `${2 * Math.round(percent / 2)} %`;
  return `${Number(percent.toFixed(percent < 10 ? 1 : 0))} %`;
}

/**
 * @param {FlameView} view
 * @param {number} weight
 * @returns {string}
 */
function flameShare(view, weight) {
  return flamePercent(weight / view.whole || 0);
}

/**
 * @param {FlameView} view
 * @param {number} weight
 * @returns {string}
 */
function flameAmount({ profile, isComparison }, weight) {
  if (profile.unit === "samples") return counted(Math.round(weight), "sample");
  if (profile.unit === "ms") return lengthText(weight);
  return isComparison ? flamePercent(weight) : `${flamePercent(weight / flameSum(profile.stacks))} of the profile`;
}

/**
 * @param {FlameView} view
 * @param {{weight: number, old: number}} amounts
 * @returns {string}
 */
function flameChange(view, { weight, old }) {
  const change = Number((weight - old).toFixed(4));
  if (!change) return "same";
  const size = Math.abs(change);
  const amount = view.profile.unit === "share" ? `${Number((100 * size).toFixed(size < 0.001 ? 2 : 1))} points` : flameAmount(view, size);
  return `${change > 0 ? "+" : "\u2212"}${amount}`;
}

/**
 * @param {string} name
 * @param {number} most Letters.
 * @returns {string} It keeps both ends, since long names often differ only at the last.
 */
function flameShortName(name, most) {
  const letters = [...name];
  return letters.length > most ? [...letters.slice(0, most / 2), "\u2026", ...letters.slice(-most / 2)].join("") : name;
}

/**
 * @param {FlameView} view
 * @param {{symbol: FlameSymbol, lines: Map<number, number>}} seen
 * @returns {string} Its file, with the line that was seen most; or empty.
 */
function flamePlace({ profile }, { symbol, lines }) {
  const ranked = [...lines].sort((a, b) => b[1] - a[1]).map(([at]) => profile.functions[at]);
  const heaviest = ranked.find((each) => each.line);
  const file = (heaviest && heaviest.file) || symbol.file || "";
  return file && heaviest ? `${file}:${heaviest.line}` : file;
}

/**
 * @param {FlameView} view
 * @param {FlameNode} node
 * @returns {string[]} All but its name.
 */
function flameFacts(view, node) {
  const { symbol, weight, old, own, kind, folded } = node;
  const parts = [];
  if (flameIsCulprit(node)) parts.push("culprit");
  else if (symbol.app) parts.push("app code");
  parts.push(flamePlace(view, node));
  if (kind === "fold") parts.push([folded[0], folded[folded.length - 1]].map((end) => flameShortName(end.symbol.name, 60)).join(" to "));
  if (symbol.image) parts.push(`in ${symbol.image}`);
  parts.push(flameShare(view, weight));
  if (view.isComparison) parts.push(`from ${flameAmount(view, old)} to ${flameAmount(view, weight)}`);
  else if (view.profile.unit !== "share") parts.push(flameAmount(view, weight));
  if (kind === "function" && own && !view.isComparison) parts.push(`self ${flameShare(view, own)}`);
  return parts.filter(Boolean);
}

/**
 * @param {FlameView} view
 * @returns {string} A stack counts once, however many of its frames match. Of stacks that are cut,
 * only each function's total is known, so the largest counts.
 */
function flameMatchedText(view) {
  if (!view.query) return "";
  const matched = flameStacksThrough(view.stacks, view.matches);
  const isCut = view.stacks.some(({ frames }) => frames.length && view.symbols[frames[frames.length - 1]].isCut);
  const totals = isCut ? flameTotals(view) : [];
  if (!matched.length && !totals.length) return view.matches.size ? "No match here, but some in other threads or idle time" : "No match";
  const weight = totals.reduce((most, total) => Math.max(most, total.weight), flameSum(matched));
  const amount = view.profile.unit === "share" ? "" : `, ${flameAmount(view, weight)}`;
  return `Matched: ${isCut ? "at least " : ""}${flameShare(view, weight)}${amount}`;
}

/**
 * @param {FlameView} view
 * @param {FlameCounts} counts
 * @returns {string}
 */
function flameNotes(view, { drawn, folded, narrow, gone }) {
  const { leftOut, unit } = view.profile;
  const notes = [];
  if (view.isComparison) notes.push("Widths are the new side's. Red grew, and blue shrank.");
  else if (unit !== "share") notes.push(`Shares are of ${flameAmount(view, view.whole)}.`);
  if (view.idle.length) notes.push(`Idle time is left out: ${flameAmount(view, flameSum(view.idle))}.`);
  if (view.stacks.every((stack) => stack.idle)) notes.push("All of this is idle time.");
  const fates = [`${drawn.toLocaleString("en")} drawn`];
  if (folded) fates.push(`${folded.toLocaleString("en")} folded`);
  if (narrow) fates.push(`${narrow.toLocaleString("en")} too narrow until you zoom in`);
  if (gone) fates.push(`${gone.toLocaleString("en")} only on the old side`);
  notes.push(`${counted(drawn + folded + narrow + gone, "frame")} in this view: ${fates.join(", ")}.`);
  if (view.omitted) notes.push(`Gathering the app's code merges or hides ${counted(view.omitted, "more frame")}; choose Every frame to see all.`);
  if (leftOut) notes.push(leftOut);
  return notes.join(" ");
}
