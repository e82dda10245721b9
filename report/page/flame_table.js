/* The table of a flame graph's top functions: the app's, then the system's. */

/** @typedef {Pick<FlameNode, "symbol" | "weight" | "old" | "own" | "lines">} FlameTotal */

const FLAME_NEARLY_ALL = 1 - 1e-9; /* Sums of the same weights differ by their rounding. */
const FLAME_TABLE_ROWS = 8;
const FLAME_TABLE_LETTERS = 90;

/**
 * @param {FlameView} view
 * @param {(FlameStack & {own?: number})[]} stacks
 * @returns {Map<FlameSymbol, FlameTotal>} A function that calls itself counts once in a stack, at its innermost line.
 * During a search only the matching lines count.
 */
function flameAddUp({ symbols, query, matches }, stacks) {
  /** @type {Map<FlameSymbol, FlameTotal & {last: FlameStack | null}>} */
  const totals = new Map();
  for (const stack of stacks) {
    const { frames, weight, old = 0, own = weight } = stack;
    for (let depth = frames.length - 1; depth >= 0; depth--) {
      const at = frames[depth];
      if (query && !matches.has(at)) continue;
      const symbol = symbols[at];
      const total = totals.get(symbol) || { symbol, weight: 0, old: 0, own: 0, lines: new Map(), last: null };
      if (total.last === stack) continue;
      if (!total.last) totals.set(symbol, total);
      total.last = stack;
      total.weight += weight;
      total.old += old;
      if (depth === frames.length - 1) total.own += own;
      total.lines.set(at, (total.lines.get(at) || 0) + weight);
    }
  }
  return totals;
}

/**
 * @param {FlameView} view
 * @returns {FlameTotal[]} Where stacks are cut, the profile's own totals take the place of their sums.
 */
function flameTotals(view) {
  const totals = flameAddUp(view, view.stacks);
  const given = (view.profile.totals || []).filter(({ thread }) => view.thread === null || thread === view.thread);
  for (const [symbol, total] of flameAddUp(view, given)) {
    if (total.weight >= (totals.get(symbol) || total).weight * FLAME_NEARLY_ALL) totals.set(symbol, total);
  }
  return [...totals.values()].filter(({ symbol }) => !symbol.isCut);
}

/**
 * @param {FlameView} view
 * @param {FlameTotal} total
 * @returns {number[]} What it is ranked by, in order.
 */
function flameRank({ isComparison }, { symbol, weight, old, own }) {
  if (isComparison) return [symbol.isCulprit ? Infinity : Math.abs(weight - old), weight];
  if (symbol.app) return [symbol.isCulprit ? Infinity : weight, own];
  return [own, weight];
}

/**
 * @param {FlameView} view
 * @param {HTMLElement} body
 * @param {FlameTotal} total
 * @param {(symbol: FlameSymbol) => void} choose
 */
function flameTableRow(view, body, total, choose) {
  const { symbol, weight, old, own } = total;
  const row = make(body, "tr", symbol.app ? "flame-of-app" : "");
  const cell = make(row, "td");
  const button = make(cell, "button", "", flameShortName(symbol.name, FLAME_TABLE_LETTERS));
  if (button.textContent !== symbol.name) button.title = symbol.name;
  button.onclick = () => choose(symbol);
  const place = flamePlace(view, total) || symbol.image || "";
  make(cell, "small", "", symbol.isCulprit ? `culprit, ${place}` : place);
  const figures = view.isComparison
    ? [flameAmount(view, old), flameAmount(view, weight), flameChange(view, total)]
    : [flameShare(view, weight), flameShare(view, own)];
  for (const figure of figures) make(row, "td", "", figure);
}

/**
 * @param {FlameView} view
 * @param {(symbol: FlameSymbol) => void} choose
 */
function flameFillTable(view, choose) {
  const totals = flameTotals(view);
  totals.sort((a, b) => {
    const [first, second] = [flameRank(view, a), flameRank(view, b)];
    return second[0] - first[0] || second[1] - first[1];
  });
  const figures = view.isComparison ? ["old", "new", "change"] : ["total", "self"];
  const isTelling = (/** @type {FlameTotal} */ total) => total.own || view.query || view.isComparison;
  const groups = new Map([
    ["App functions", totals.filter((total) => total.symbol.app)],
    ["App entry points and generated code", totals.filter((total) => total.symbol.plumbing && isTelling(total))],
    ["System functions", totals.filter((total) => !total.symbol.app && !total.symbol.plumbing && isTelling(total))],
  ]);
  view.parts.table.textContent = "";
  for (const [title, group] of groups) {
    if (!group.length) continue;
    const table = make(view.parts.table, "table");
    const head = make(make(table, "thead"), "tr");
    const cut = group.length > FLAME_TABLE_ROWS ? `, top ${FLAME_TABLE_ROWS} of ${group.length.toLocaleString("en")}` : "";
    for (const text of [title + cut, ...figures]) make(head, "th", "", text);
    const body = make(table, "tbody");
    for (const total of group.slice(0, FLAME_TABLE_ROWS)) flameTableRow(view, body, total, choose);
  }
}
