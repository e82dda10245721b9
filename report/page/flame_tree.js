/* Merges a flame graph's stacks into a tree. A frame gets its callees only when they are asked for,
 * so a profile of any size costs about what is drawn of it. */

/**
 * @typedef {object} FlameNode
 * @property {FlameSymbol} symbol
 * @property {"function" | "group" | "fold"} kind
 * @property {number} weight
 * @property {number} old
 * @property {number} own The weight that is in no callee.
 * @property {number} blamed The weight for which it is the culprit's innermost frame.
 * @property {Map<number, number>} lines The weight at each of the function's lines, by its place in `functions`.
 * @property {Map<FlameSymbol, FlameNode>} callees
 * @property {() => FlameSize} [count] Counts it and all below it, without making them.
 * @property {FlameNode[]} folded Of a fold, the frames that it stands for.
 * @property {FlameNode | null} [fold] The fold that starts here; null for none; unset until asked.
 * @property {boolean} [isWidened] It is drawn at FLAME_WIDENED_PART of its caller.
 *
 * @typedef {object} FlamePath A stack, as it is drawn.
 * @property {number[]} frames
 * @property {number} weight
 * @property {number} old
 * @property {number} culpritDepth Of the culprit's innermost frame, or -1.
 * @property {boolean} hasLeaf Its last frame is the stack's.
 *
 * @typedef {{all: number, gone: number}} FlameSize Frames, and those of them that only the old side has.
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
 * @param {FlameNode} node
 * @param {Set<number>} lines
 * @returns {boolean}
 */
function flameIsAt(node, lines) {
  return [...node.lines.keys()].some((at) => lines.has(at));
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
 * @param {FlamePath[]} paths
 * @param {number} depth
 * @returns {Map<FlameSymbol, FlamePath[]>} By their function at that depth.
 */
function flameSplit({ symbols }, paths, depth) {
  const parts = new Map();
  for (const path of paths) {
    if (depth >= path.frames.length) continue;
    const symbol = symbols[path.frames[depth]];
    if (!parts.has(symbol)) parts.set(symbol, []);
    parts.get(symbol).push(path);
  }
  return parts;
}

/**
 * @param {FlameView} view
 * @param {FlamePath[]} paths Those through one frame.
 * @param {number} depth Of that frame, which counts too; -1 for a group, which does not.
 * @returns {FlameSize}
 */
function flameSize(view, paths, depth) {
  const size = { all: 0, gone: 0 };
  const pending = [{ paths, depth }];
  for (let part = pending.pop(); part; part = pending.pop()) {
    const isAlone = part.paths.length === 1;
    const frames = Number(part.depth >= 0) + (isAlone ? part.paths[0].frames.length - part.depth - 1 : 0);
    size.all += frames;
    if (!part.paths.some((path) => path.weight)) size.gone += frames;
    if (isAlone) continue;
    for (const below of flameSplit(view, part.paths, part.depth + 1).values()) pending.push({ paths: below, depth: part.depth + 1 });
  }
  return size;
}

/**
 * @param {FlameView} view
 * @param {FlameSymbol} symbol
 * @param {FlamePath[]} paths Those through it.
 * @param {number} depth Its place in them; -1 for a group.
 * @returns {FlameNode}
 */
function flameNodeOfPaths(view, symbol, paths, depth) {
  const node = flameNode(symbol, depth < 0 ? "group" : "function");
  for (const { frames, weight, old, culpritDepth, hasLeaf } of paths) {
    node.weight += weight;
    node.old += old;
    if (hasLeaf && depth === frames.length - 1) node.own += weight;
    if (depth < 0) continue;
    if (depth === culpritDepth) node.blamed += weight;
    node.lines.set(frames[depth], (node.lines.get(frames[depth]) || 0) + weight);
  }
  node.count = flameOnce(() => flameSize(view, paths, depth));
  const callees = flameOnce(() => {
    const parts = [...flameSplit(view, paths, depth + 1)];
    return new Map(parts.map(([callee, below]) => [callee, flameNodeOfPaths(view, callee, below, depth + 1)]));
  });
  return Object.defineProperty(node, "callees", { get: callees });
}

/**
 * @template {object} Result
 * @param {() => Result} compute
 * @returns {() => Result}
 */
function flameOnce(compute) {
  /** @type {Result | undefined} */
  let result;
  return () => (result = result || compute());
}

/**
 * @param {FlameView} view
 * @param {string} name
 * @param {FlameStack[]} stacks
 * @param {boolean} isAppOnly
 * @returns {FlameNode}
 */
function flameGroup(view, name, stacks, isAppOnly) {
  const paths = stacks.map(({ frames, weight, old = 0 }) => {
    const kept = isAppOnly ? flameAppFrames(view, frames) : frames;
    const culpritDepth = kept.reduce((found, at, depth) => (view.symbols[at].isCulprit ? depth : found), -1);
    return { frames: kept, weight, old, culpritDepth, hasLeaf: kept[kept.length - 1] === frames[frames.length - 1] };
  });
  return flameNodeOfPaths(view, { name, isCulprit: false }, paths, -1);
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
  const root = flameNode({ name, isCulprit: false }, "group");
  const widened = flameGroup(view, "App code, drawn wider than its share", apps, true);
  widened.isWidened = true;
  for (const group of [widened, flameGroup(view, "Stacks with no app code", others, false)]) {
    root.callees.set(group.symbol, group);
    root.weight += group.weight;
  }
  return root;
}

/**
 * @param {FlameNode} node
 * @returns {FlameSize} Of it and all below it.
 */
function flameFrameCounts(node) {
  if (node.count) return node.count();
  if (node.kind === "fold") return flameFrameCounts(node.folded[0]);
  const sizes = [...node.callees.values()].map(flameFrameCounts);
  return sizes.reduce((a, b) => ({ all: a.all + b.all, gone: a.gone + b.gone }));
}

/**
 * @param {FlameView} view
 * @param {FlameNode} root
 * @param {FlameStack[]} stacks Those that it was made from.
 * @returns {number} How many fewer frames it has than the whole tree of those stacks.
 */
function flameOmitted(view, root, stacks) {
  return Math.max(flameFrameCounts(flameGroup(view, "", stacks, false)).all - flameFrameCounts(root).all, 0);
}
