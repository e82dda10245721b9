/* A flame graph with its controls and its table. The other flame_*.js files are its parts. */

/**
 * @typedef {object} FlameView
 * @property {FlameProfile} profile
 * @property {FlameSymbol[]} symbols
 * @property {boolean} isComparison
 * @property {ReturnType<typeof flameParts>} parts
 * @property {string | null} thread Null for all.
 * @property {boolean} showsIdle
 * @property {FlameStack[]} stacks Those of the thread.
 * @property {FlameStack[]} idle Those of the thread that are left out.
 * @property {number} whole What shares are of.
 * @property {string} detail "folded", "app" or "all".
 * @property {string} query
 * @property {Set<number>} matches Places in `functions`, as `lines` are.
 * @property {{name: string, lines: Set<number>} | null} through What it was narrowed to.
 * @property {FlameNode[]} zoom From the root to the frame that fills the width.
 * @property {number} omitted Frames that showing only the app's code took out.
 * @property {FlameBox[]} boxes
 * @property {HTMLElement[]} elements One for each box.
 * @property {number} cursor A place in both.
 */

const FLAME_HELP = "Arrow keys move between frames. A click or Enter zooms in or unfolds, and Escape zooms out.";

/** @param {HTMLElement} holder */
function flameParts(holder) {
  const all = make(holder, "div", "flame-graph");
  const controls = make(all, "div", "flame-controls");
  const out = make(controls, "button", "", "Zoom out");
  const matched = make(controls, "output", "flame-matched");
  const columns = make(all, "div", "flame-columns");
  const graph = make(columns, "div", "flame-main");
  const details = make(graph, "p", "flame-details");
  const scroller = make(graph, "div", "flame-scroller");
  const frames = make(scroller, "div", "frames");
  frames.setAttribute("role", "tree");
  frames.setAttribute("aria-label", `Flame graph. ${FLAME_HELP}`);
  const notes = make(graph, "p", "flame-notes");
  make(graph, "p", "flame-help", FLAME_HELP);
  const table = make(columns, "div", "flame-table");
  return { all, controls, out, matched, details, scroller, frames, notes, table };
}

/**
 * A graph in a closed fold of the page cannot scroll until that is opened.
 * @param {FlameView} view
 */
function flameScrollWhenShown(view) {
  if (view.parts.scroller.clientHeight) return;
  const observer = new ResizeObserver(() => {
    if (!view.parts.scroller.clientHeight) return;
    observer.disconnect();
    flameScrollToCursor(view);
  });
  observer.observe(view.parts.scroller);
}

/**
 * Replaces what the holder has.
 * @param {HTMLElement} holder
 * @param {FlameProfile} given
 */
function showFlame(holder, given) {
  const profile = flameWithPlainTexts(given);
  holder.textContent = "";
  if (!profile.stacks.length) {
    make(holder, "p", "flame-notes", "There are no samples to draw.");
    return;
  }
  const symbols = flameSymbols(profile);
  /** @type {FlameView} */
  const view = {
    profile,
    symbols,
    isComparison: profile.stacks.some((stack) => stack.old !== undefined),
    parts: flameParts(holder),
    thread: flameFirstThread([...profile.stacks, ...(profile.totals || [])], symbols),
    showsIdle: false,
    stacks: [],
    idle: [],
    whole: 0,
    detail: "folded",
    query: "",
    matches: new Set(),
    through: null,
    zoom: [],
    omitted: 0,
    boxes: [],
    elements: [],
    cursor: 0,
  };
  flameAddControls(view);
  flameListen(view);
  flameChooseStacks(view);
  flameScrollWhenShown(view);
}
