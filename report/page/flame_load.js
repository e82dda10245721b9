/* Draws the graphs that flame_data.c wrote into the page. */

/**
 * @param {Omit<FlameProfile, "stacks"> & {calls: number[][]}} data
 * @returns {FlameProfile}
 */
function flameProfileOfCalls(data) {
  const functions = [...data.functions, { name: "(calls that were not kept)", standsIn: true }];
  /** @type {FlameStack[]} */
  const stacks = [];
  /** @type {number[]} */
  const path = [];
  let thread = "";
  for (const [depth, at, own, idle, unkept, old] of data.calls) {
    if (depth) path[depth - 1] = at;
    else thread = functions[at].name;
    path.length = depth;
    if (own) stacks.push({ thread, frames: [...path], weight: own });
    if (idle) stacks.push({ thread, frames: [...path], weight: idle, idle: true });
    if (unkept) stacks.push({ thread, frames: [...path, functions.length - 1], weight: unkept });
    if (old) stacks.push({ thread, frames: [...path], weight: 0, old });
  }
  return { ...data, functions, stacks };
}

document.querySelectorAll(".flame-data").forEach((holder) => {
  showFlame(/** @type {HTMLElement} */ (holder), flameProfileOfCalls(dataOf(holder)));
});
