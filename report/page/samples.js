/* Turns one profile of the table that sample_table.c wrote into what a flame graph takes. */

/**
 * @typedef {object} SampleTable
 * @property {string[]} threads
 * @property {FlameFunction[]} frames A function at one line.
 * @property {number[]} calls For each, its caller's number from 1 (0 at a root), then its frame.
 * @property {SampledProfile[]} profiles
 *
 * @typedef {object} SampledProfile
 * @property {number} count Of samples.
 * @property {number} whole Nanoseconds, or cycles.
 * @property {boolean} [inCycles]
 * @property {number[]} stacks For each, its thread, its leaf's number among the calls, and its weight.
 * @property {number[]} cutStacks The same, for those that go on into calls that the table lacks.
 * @property {number[]} totals For each FlameLineTotal of the heaviest functions among those calls, its
 * thread, frame, weight and own weight.
 */

const SAMPLES_LEFT_OUT = -2;
const SAMPLES_NOT_TAKEN = -3;

/**
 * @param {SampleTable} table
 * @param {number} leaf
 * @returns {number[]} From the root.
 */
function framesUpFrom(table, leaf) {
  const frames = [];
  for (let call = leaf; call; call = table.calls[2 * call - 2]) frames.push(table.calls[2 * call - 1]);
  return frames.reverse();
}

/**
 * @param {SampleTable} table
 * @param {SampledProfile} profile
 * @param {string | undefined} culprit
 * @returns {FlameProfile}
 */
function flameProfileOf(table, profile, culprit) {
  const scale = profile.inCycles ? profile.whole : 1e6;
  const functions = [...table.frames, { name: "(calls that were not kept)", isCut: true }];
  /** @type {(numbers: number[], ending: number[]) => FlameStack[]} */
  const stacksOf = (numbers, ending) =>
    Array.from({ length: numbers.length / 3 }, (_, i) => {
      const [thread, leaf, weight] = numbers.slice(3 * i, 3 * i + 3);
      return { thread: table.threads[thread], frames: [...framesUpFrom(table, leaf), ...ending], weight: weight / scale };
    });
  return {
    functions,
    stacks: [...stacksOf(profile.stacks, []), ...stacksOf(profile.cutStacks, [table.frames.length])],
    totals: Array.from({ length: profile.totals.length / 4 }, (_, i) => {
      const [thread, at, weight, own] = profile.totals.slice(4 * i, 4 * i + 4);
      return { thread: table.threads[thread], frames: [at], weight: weight / scale, own: own / scale };
    }),
    unit: profile.inCycles ? "share" : "ms",
    whole: profile.whole / scale,
    culprit,
    leftOut: profile.cutStacks.length
      ? "The page has no room to draw the lightest calls, even in a narrowed graph. The table and the search count them, except in the lightest functions; see spwatch stacks --during."
      : "",
  };
}
