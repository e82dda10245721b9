/* The changes that a reader can make to a flame graph. */

/** @param {FlameView} view */
function flameRebuild(view) {
  const { through, thread } = view;
  const stacks = through ? flameStacksThrough(view.stacks, through.lines) : view.stacks;
  const name = through ? `Only stacks through ${through.name}` : thread || "All threads";
  view.zoom = [flameTree(view, name, stacks)];
  view.omitted = flameOmitted(view, view.zoom[0], stacks);
  flameDraw(view, (node) => (through ? flameIsAt(node, through.lines) : flameIsCulprit(node)));
  flameScrollToCursor(view);
}

/**
 * Shows only the stacks that go through one of the lines.
 * @param {FlameView} view
 * @param {string} name
 * @param {Set<number>} lines
 */
function flameNarrow(view, name, lines) {
  view.through = { name, lines };
  flameRebuild(view);
  view.elements[view.cursor].focus();
}

/**
 * @param {FlameView} view
 * @param {string} query
 */
function flameSearch(view, query) {
  view.query = query;
  view.matches = flameMatches(view);
  view.parts.matched.textContent = flameMatchedText(view);
  flameMarkMatches(view);
  flameFillTable(view, (symbol) => flameNarrow(view, symbol.name, flameLinesOf(view, new Set([symbol]))));
}

/**
 * Follows a change of thread, or of whether idle time counts.
 * @param {FlameView} view
 */
function flameChooseStacks(view) {
  Object.assign(view, flameChosenStacks(view));
  view.whole = view.profile.whole || flameSum(view.stacks);
  view.through = null;
  flameRebuild(view);
  flameSearch(view, view.query);
}

/**
 * Unfolds a fold, and zooms to any other frame.
 * @param {FlameView} view
 * @param {FlameBox} box
 */
function flameOpen(view, box) {
  const { kind, folded } = box.node;
  const path = [];
  for (let above = /** @type {FlameBox | null} */ (box); above; above = above.caller) path.push(above.node);
  if (kind === "fold") {
    flameUnfold(box.node);
    if (box.depth < view.zoom.length) {
      const callee = view.zoom[box.depth + 1];
      const last = folded.findIndex((node) => [...node.callees.values()].some((each) => each === callee || each.fold === callee));
      view.zoom.splice(box.depth, 1, ...folded.slice(0, last + 1));
    }
  } else {
    view.zoom = path.reverse();
  }
  flameDraw(view, (node) => node === (folded[0] || box.node));
}

/**
 * @param {FlameView} view
 * @returns {boolean} Whether there was anything to go out of.
 */
function flameZoomOut(view) {
  if (view.zoom.length > 1) {
    const [left] = view.zoom.splice(1).slice(-1);
    flameDraw(view, (node) => node === left);
    flameScrollToCursor(view);
    return true;
  }
  if (!view.through) return false;
  view.through = null;
  flameRebuild(view);
  return true;
}
