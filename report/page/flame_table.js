/* The table of a flame graph's top functions: the app's, then the system's. */

/** @typedef {Pick<FlameNode, "symbol" | "weight" | "old" | "own" | "lines">} FlameTotal */

const FLAME_TABLE_ROWS = 8;

/**
 * @param {FlameView} view
 * @returns {FlameTotal[]} A function that calls itself counts once in a stack, at its innermost line.
 */
function flameTotals({ stacks, symbols, profile }) {
  /** @type {Map<FlameSymbol, FlameTotal>} */
  const totals = new Map();
  for (const { frames, weight, old = 0 } of stacks) {
    for (const [symbol, at] of new Map(frames.map((each) => [symbols[each], each]))) {
      const total = totals.get(symbol) || { symbol, weight: 0, old: 0, own: 0, lines: new Map() };
      const line = profile.functions[at];
      totals.set(symbol, total);
      total.weight += weight;
      total.old += old;
      if (at === frames[frames.length - 1]) total.own += weight;
      if (line.line) total.lines.set(line, (total.lines.get(line) || 0) + weight);
    }
  }
  return [...totals.values()].filter((total) => !total.symbol.standsIn);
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
  const button = make(cell, "button", "", symbol.name);
  button.onclick = () => choose(symbol);
  const place = flamePlace(symbol, total.lines) || symbol.image || "";
  make(cell, "small", "", symbol.isCulprit ? `culprit, ${place}` : place);
  const figures = view.isComparison
    ? [flameAmount(view, old), flameAmount(view, weight), flameChange(view, total)]
    : [flameShare(view, weight), flameShare(view, own)];
  for (const figure of figures) make(row, "td", "", figure);
}

/**
 * During a search it lists only the matches.
 * @param {FlameView} view
 * @param {(symbol: FlameSymbol) => void} choose
 */
function flameFillTable(view, choose) {
  const totals = flameTotals(view).filter((total) => !view.query || view.matches.has(total.symbol));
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
