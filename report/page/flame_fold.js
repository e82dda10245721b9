/* Folds a run of system frames that only pass the time on, such as the run loop, into one frame. */

const FLAME_PASSED_ON = 0.9;
const FLAME_SHORTEST_FOLD = 3;

/**
 * @param {FlameNode} start
 * @returns {FlameNode[]} The system frames from there on that give one callee nearly all its weight.
 */
function flameRunFrom(start) {
  const run = [];
  let node = start;
  while (node.kind === "function" && !node.symbol.app) {
    const next = [...node.callees.values()].find((callee) => callee.weight >= start.weight * FLAME_PASSED_ON);
    if (!next) break;
    run.push(node);
    node = next;
  }
  return run;
}

/**
 * @param {FlameNode} start
 * @returns {FlameNode | null} Its callees are those of all its frames, so no time is lost.
 */
function flameFoldFrom(start) {
  const run = flameRunFrom(start);
  if (run.length < FLAME_SHORTEST_FOLD) return null;
  const images = [...new Set(run.map((node) => node.symbol.image).filter(Boolean))].join(", ");
  const fold = flameNode({ name: `${run.length} frames folded`, image: images, isCulprit: false }, "fold");
  fold.weight = start.weight;
  fold.old = start.old;
  fold.folded = run;
  run.forEach((node, at) => {
    fold.own += node.own;
    for (const callee of node.callees.values()) {
      /* Two of the frames may call one function, so each callee has a key of its own. */
      if (callee !== run[at + 1]) fold.callees.set({ ...callee.symbol }, callee);
    }
  });
  return fold;
}

/**
 * What the app's code calls is never folded, and nor is what the graph was narrowed to.
 * @param {FlameView} view
 * @param {FlameNode} node
 * @returns {FlameNode[]} The widest first.
 */
function flameShownCallees({ detail, through }, node) {
  const callees = [...node.callees.values()];
  if (!callees.some((callee) => callee.isWidened)) callees.sort((a, b) => b.weight - a.weight);
  if (detail !== "folded" || node.symbol.app) return callees;
  return callees.map((callee) => {
    if (callee.fold === undefined) callee.fold = flameFoldFrom(callee);
    const hidesWanted = callee.fold && through && callee.fold.folded.some((each) => flameIsAt(each, through.lines));
    return callee.fold && !hidesWanted ? callee.fold : callee;
  });
}

/** @param {FlameNode} fold */
function flameUnfold(fold) {
  for (const node of fold.folded) node.fold = null;
}
