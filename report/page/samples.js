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
  const functions = [...table.frames, { name: "(calls that were not kept)" }];
  /** @type {(numbers: number[], ending: number[]) => FlameStack[]} */
  const stacksOf = (numbers, ending) =>
    Array.from({ length: numbers.length / 3 }, (_, i) => {
      const [thread, leaf, weight] = numbers.slice(3 * i, 3 * i + 3);
      return { thread: table.threads[thread], frames: [...framesUpFrom(table, leaf), ...ending], weight: weight / scale };
    });
  return {
    functions,
    stacks: [...stacksOf(profile.stacks, []), ...stacksOf(profile.cutStacks, [table.frames.length])],
    unit: profile.inCycles ? "share" : "ms",
    whole: profile.whole / scale,
    culprit,
    leftOut: profile.cutStacks.length
      ? "The page has no room for the lightest calls, so a function that is also among them has more than it shows; see spwatch stacks --during."
      : "",
  };
}
