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
 * @property {number} [stacksLeftOut]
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
  const stacks = [];
  for (let i = 0; i < profile.stacks.length; i += 3) {
    const [thread, leaf, weight] = profile.stacks.slice(i, i + 3);
    stacks.push({ thread: table.threads[thread], frames: framesUpFrom(table, leaf), weight: weight / scale });
  }
  return {
    functions: table.frames,
    stacks,
    unit: profile.inCycles ? "share" : "ms",
    whole: profile.whole / scale,
    culprit,
    leftOut: profile.stacksLeftOut ? `The page has no room for the ${counted(profile.stacksLeftOut, "lightest stack")}.` : "",
  };
}
