/* What a flame graph is given, and which of its stacks it shows. */

/**
 * @typedef {object} FlameFunction One line of a function.
 * @property {string} name
 * @property {string | null} [image]
 * @property {string | null} [file] Without its folder.
 * @property {number | null} [line]
 * @property {boolean} [app]
 * @property {boolean} [plumbing] An entry point or generated code, in one of the app's images.
 * @property {boolean} [isCut] It stands for calls that the page has no room for.
 *
 * @typedef {object} FlameStack
 * @property {string} thread
 * @property {number[]} frames Places in `functions`, from the root.
 * @property {number} weight
 * @property {number} [old] In a comparison, where `weight` is the new side's.
 * @property {boolean} [waits] It is blocked, but not idle.
 * @property {boolean} [idle]
 *
 * @typedef {FlameStack & {own: number}} FlameLineTotal All the samples in which its one frame is that function's innermost.
 *
 * @typedef {object} FlameProfile
 * @property {FlameFunction[]} functions
 * @property {FlameStack[]} stacks
 * @property {FlameLineTotal[]} [totals] Of functions that `stacks` has only in part.
 * @property {string} unit "ms", "samples" or "share".
 * @property {number} [whole] What shares are of, if that is not the sum of the stacks.
 * @property {string} [culprit]
 * @property {string} leftOut A sentence, or empty.
 *
 * @typedef {FlameFunction & {isCulprit: boolean}} FlameSymbol A function, with all its lines.
 */

/**
 * @param {FlameProfile} profile
 * @returns {FlameProfile} With the marks that reverse text spelled out, as the terminal has them.
 */
function flameWithPlainTexts(profile) {
  /** @type {(text: string | null | undefined) => string} */
  const plain = (text) => (text || "").replace(/[\u2028-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  return {
    ...profile,
    culprit: plain(profile.culprit),
    functions: profile.functions.map((each) => ({ ...each, name: plain(each.name), image: plain(each.image), file: plain(each.file) })),
    stacks: profile.stacks.map((stack) => ({ ...stack, thread: plain(stack.thread) })),
    totals: (profile.totals || []).map((total) => ({ ...total, thread: plain(total.thread) })),
  };
}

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
 * @param {Set<FlameSymbol>} wanted
 * @returns {Set<number>} All their lines, as places in `functions`.
 */
function flameLinesOf({ symbols }, wanted) {
  return new Set([...symbols.keys()].filter((at) => wanted.has(symbols[at])));
}

/**
 * @param {FlameView} view
 * @returns {Set<number>} Places in `functions`: all the lines of those that have the query in their name,
 * image or file, in any case; and for "file:line", only that line.
 */
function flameMatches(view) {
  const { functions } = view.profile;
  const wanted = view.query.toLowerCase();
  if (!wanted) return new Set();
  const lower = (/** @type {string | null | undefined} */ text) => (text || "").toLowerCase();
  /** @type {(each: FlameFunction) => boolean} */
  const hasQuery = ({ name, image, file }) => [name, image, file].some((text) => lower(text).includes(wanted));
  const matches = flameLinesOf(view, new Set(view.symbols.filter((_, at) => hasQuery(functions[at]))));
  const [, file, line] = /([^/]*):(\d*)$/.exec(wanted) || [];
  if (file === undefined) return matches;
  const isWholeName = functions.some((each) => each.line && lower(each.file) === file);
  functions.forEach((each, at) => {
    const isInFile = isWholeName ? lower(each.file) === file : lower(each.file).endsWith(file);
    if (each.line && isInFile && (!line || each.line === Number(line))) matches.add(at);
  });
  return matches;
}

/**
 * @param {FlameStack[]} stacks
 * @param {Set<number>} lines
 * @returns {FlameStack[]}
 */
function flameStacksThrough(stacks, lines) {
  return stacks.filter((stack) => stack.frames.some((at) => lines.has(at)));
}
