/* What a flame graph is given, and which of its stacks it shows. */

/**
 * @typedef {object} FlameFunction One line of a function.
 * @property {string} name
 * @property {string | null} [image]
 * @property {string | null} [file] Without its folder.
 * @property {number | null} [line]
 * @property {boolean} [app]
 * @property {boolean} [plumbing] An entry point or generated code, in one of the app's images.
 * @property {boolean} [standsIn] It is no function, but stands for calls that were not kept.
 *
 * @typedef {object} FlameStack
 * @property {string} thread
 * @property {number[]} frames Places in `functions`, from the root.
 * @property {number} weight
 * @property {number} [old] In a comparison, where `weight` is the new side's.
 * @property {boolean} [idle]
 *
 * @typedef {object} FlameProfile
 * @property {FlameFunction[]} functions
 * @property {FlameStack[]} stacks
 * @property {string} unit "ms", "samples" or "share".
 * @property {number} [whole] What shares are of, if that is not the sum of the stacks.
 * @property {string} [culprit]
 * @property {string} leftOut A sentence, or empty.
 *
 * @typedef {FlameFunction & {isCulprit: boolean}} FlameSymbol A function, with all its lines.
 */

/**
 * @param {FlameProfile} profile
 * @returns {FlameSymbol[]} One for each of `functions`; the lines of a function share theirs.
 * Namesakes in different files do not. A line with no file goes with the first that has one.
 */
function flameSymbols({ functions, culprit }) {
  /** @type {Map<string, FlameSymbol>} */
  const known = new Map();
  /** @type {(each: FlameFunction) => string} */
  const nameOf = ({ name, image }) => JSON.stringify([name, image]);
  const firstFiles = new Map(functions.filter((each) => each.file).reverse().map((each) => [nameOf(each), each.file]));
  return functions.map((each) => {
    const key = nameOf(each) + (each.file || firstFiles.get(nameOf(each)) || "");
    const symbol = known.get(key) || { ...each, isCulprit: Boolean(each.app) && each.name === culprit };
    symbol.file = symbol.file || each.file;
    known.set(key, symbol);
    return symbol;
  });
}

/**
 * @param {FlameStack[]} stacks
 * @returns {number}
 */
function flameSum(stacks) {
  return stacks.reduce((sum, stack) => sum + stack.weight, 0);
}

/**
 * @param {FlameStack[]} stacks
 * @returns {Map<string, FlameStack[]>}
 */
function flameThreads(stacks) {
  const threads = new Map();
  for (const stack of stacks) {
    if (!threads.has(stack.thread)) threads.set(stack.thread, []);
    threads.get(stack.thread).push(stack);
  }
  return threads;
}

/**
 * @param {FlameStack[]} stacks
 * @param {FlameSymbol[]} symbols
 * @returns {string} The thread that was most in the culprit, or else the first.
 */
function flameFirstThread(stacks, symbols) {
  const guilty = stacks.filter((stack) => stack.frames.some((at) => symbols[at].isCulprit));
  const ranked = [...flameThreads(guilty)].sort((a, b) => flameSum(b[1]) - flameSum(a[1]));
  return ranked.length ? ranked[0][0] : stacks[0].thread;
}

/**
 * @param {FlameView} view
 * @returns {{stacks: FlameStack[], idle: FlameStack[]}} Those to show, and the idle ones left out.
 */
function flameChosenStacks({ profile, thread, showsIdle }) {
  const all = profile.stacks.filter((stack) => thread === null || stack.thread === thread);
  const busy = all.filter((stack) => !stack.idle);
  if (showsIdle || !busy.length) return { stacks: all, idle: [] };
  return { stacks: busy, idle: all.filter((stack) => stack.idle) };
}

/**
 * @param {FlameView} view
 * @returns {Set<FlameSymbol>} Those that have the query in their name, image or "file:line", in any case.
 */
function flameMatches({ profile, symbols, query }) {
  const wanted = query.toLowerCase();
  /** @type {(each: FlameFunction) => boolean} */
  const matches = ({ name, image, file, line }) =>
    [name, image, line ? `${file}:${line}` : file].some((text) => (text || "").toLowerCase().includes(wanted));
  return new Set(query ? symbols.filter((symbol, at) => !symbol.standsIn && matches(profile.functions[at])) : []);
}
