/* Merges a flame graph's stacks into a tree. */

/**
 * @typedef {object} FlameNode
 * @property {FlameSymbol} symbol
 * @property {"function" | "group" | "fold"} kind
 * @property {number} weight
 * @property {number} old
 * @property {number} own The weight that is in no callee.
 * @property {number} blamed The weight for which it is the culprit's innermost frame.
 * @property {Map<FlameFunction, number>} lines The weight at each of the function's lines.
 * @property {Map<FlameSymbol, FlameNode>} callees
 * @property {FlameNode[]} folded Of a fold, the frames that it stands for.
 * @property {FlameNode | null} [fold] The fold that starts here; null for none; unset until asked.
 * @property {boolean} [isWidened] It is drawn at FLAME_WIDENED_PART of its caller.
 */

const FLAME_WIDENED_PART = 0.4;

/**
 * @param {FlameSymbol} symbol
 * @param {FlameNode["kind"]} kind
 * @returns {FlameNode}
 */
function flameNode(symbol, kind) {
  return { symbol, kind, weight: 0, old: 0, own: 0, blamed: 0, lines: new Map(), callees: new Map(), folded: [] };
}

/**
 * @param {FlameNode} node
 * @returns {boolean} Where the culprit calls itself, only the inner call is marked: the headline has its line.
 */
function flameIsCulprit({ symbol, blamed, weight }) {
  return symbol.isCulprit && blamed * 2 >= weight;
}

/**
 * @param {FlameView} view
 * @param {number[]} frames
 * @returns {number[]} The app's frames, and the function that the innermost one called.
 */
function flameAppFrames({ symbols }, frames) {
  const innermost = frames.map((at) => Boolean(symbols[at].app)).lastIndexOf(true);
  return frames.filter((at, depth) => symbols[at].app || depth === innermost + 1);
}

/**
 * @param {FlameView} view
 * @param {string} name
 * @param {FlameStack[]} stacks
 * @param {boolean} isAppOnly
 * @returns {FlameNode}
 */
function flameGroup(view, name, stacks, isAppOnly) {
  const group = flameNode({ name, isCulprit: false }, "group");
  for (const { frames, weight, old = 0 } of stacks) {
    let node = group;
    let culprit = null;
    node.weight += weight;
    node.old += old;
    const kept = isAppOnly ? flameAppFrames(view, frames) : frames;
    for (const at of kept) {
      const symbol = view.symbols[at];
      const line = view.profile.functions[at];
      const callee = node.callees.get(symbol) || flameNode(symbol, "function");
      node.callees.set(symbol, callee);
      node = callee;
      node.weight += weight;
      node.old += old;
      if (symbol.isCulprit) culprit = node;
      if (line.line) node.lines.set(line, (node.lines.get(line) || 0) + weight);
    }
    if (culprit) culprit.blamed += weight;
    if (kept[kept.length - 1] === frames[frames.length - 1]) node.own += weight;
  }
  return group;
}

/**
 * Where the app's code is rare it would be slivers, so it gets a wider part of its own.
 * @param {FlameView} view
 * @param {string} name
 * @param {FlameStack[]} stacks
 * @returns {FlameNode}
 */
function flameTree(view, name, stacks) {
  /** @type {(stack: FlameStack) => boolean} */
  const hasApp = (stack) => stack.frames.some((at) => view.symbols[at].app);
  const apps = stacks.filter(hasApp);
  const others = stacks.filter((stack) => !hasApp(stack));
  const part = flameSum(apps) / flameSum(stacks);
  if (view.detail === "app" && apps.length) return flameGroup(view, `${name}: stacks with app code`, apps, true);
  const isRare = part > 0 && part < FLAME_WIDENED_PART / 2;
  if (!isRare || view.detail === "all" || view.isComparison || view.through) return flameGroup(view, name, stacks, false);
  const root = flameGroup(view, name, [], false);
  const widened = flameGroup(view, "App code, drawn wider than its share", apps, true);
  widened.isWidened = true;
  for (const group of [widened, flameGroup(view, "Stacks with no app code", others, false)]) {
    root.callees.set(group.symbol, group);
    root.weight += group.weight;
  }
  return root;
}

/**
 * @param {FlameNode} root
 * @returns {number}
 */
function flameFrameCount(root) {
  const nodes = [root];
  for (const node of nodes) node.callees.forEach((callee) => nodes.push(callee));
  return nodes.filter((node) => node.kind === "function" && !node.symbol.standsIn).length;
}

/**
 * @param {FlameView} view
 * @param {FlameNode} root
 * @param {FlameStack[]} stacks Those that it was made from.
 * @returns {number} How many fewer frames it has than the whole tree of those stacks.
 */
function flameOmitted(view, root, stacks) {
  return Math.max(flameFrameCount(flameGroup(view, "", stacks, false)) - flameFrameCount(root), 0);
}
