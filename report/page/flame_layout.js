/* Gives each frame of a flame graph its place, and counts those that get none. */

/**
 * @typedef {object} FlameBox
 * @property {FlameNode} node
 * @property {FlameBox | null} caller
 * @property {number} depth
 * @property {number} left From 0 to 1, as `width` is.
 * @property {number} width
 *
 * @typedef {{drawn: number, folded: number, narrow: number, gone: number}} FlameCounts
 */

const FLAME_NARROWEST = 0.002;

/**
 * @param {FlameView} view
 * @param {FlameBox} caller
 * @returns {FlameBox[]}
 */
function flameBoxesUnder(view, caller) {
  const depth = caller.depth + 1;
  if (depth < view.zoom.length) return [{ node: view.zoom[depth], caller, depth, left: 0, width: 1 }];
  const callees = flameShownCallees(view, caller.node);
  const hasWidened = callees.some((node) => node.isWidened);
  let left = caller.left;
  return callees.map((node) => {
    let part = node.weight / caller.node.weight || 0;
    if (hasWidened) part = node.isWidened ? FLAME_WIDENED_PART : 1 - FLAME_WIDENED_PART;
    const box = { node, caller, depth, left, width: part * caller.width };
    left += box.width;
    return box;
  });
}

/**
 * @param {FlameView} view
 * @returns {{boxes: FlameBox[], counts: FlameCounts}} A box's callees follow it.
 */
function flameLayout(view) {
  const boxes = [];
  const counts = { drawn: 0, folded: 0, narrow: 0, gone: 0 };
  /** @type {FlameBox[]} */
  const pending = [{ node: view.zoom[0], caller: null, depth: 0, left: 0, width: 1 }];
  for (let box = pending.pop(); box; box = pending.pop()) {
    const { kind, folded } = box.node;
    if (box.width < FLAME_NARROWEST) {
      const { all, gone } = flameFrameCounts(box.node);
      counts.narrow += all - gone;
      counts.gone += gone;
      continue;
    }
    boxes.push(box);
    if (kind === "function") counts.drawn++;
    counts.folded += folded.length;
    for (const callee of flameBoxesUnder(view, box).reverse()) pending.push(callee);
  }
  return { boxes, counts };
}
