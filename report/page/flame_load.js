/* Draws the graphs that flame_data.c wrote into the page. */

/**
 * @param {Omit<FlameProfile, "stacks"> & {calls: number[][]}} data
 * @returns {FlameProfile}
 */
function flameProfileOfCalls(data) {
  /** @type {FlameStack[]} */
  const stacks = [];
  /** @type {number[]} */
  const path = [];
  let thread = "";
  for (const [depth, at, own, waiting, idle, old] of data.calls) {
    if (depth) path[depth - 1] = at;
    else thread = data.functions[at].name;
    path.length = depth;
    if (own) stacks.push({ thread, frames: [...path], weight: own });
    if (waiting) stacks.push({ thread, frames: [...path], weight: waiting, waits: true });
    if (idle) stacks.push({ thread, frames: [...path], weight: idle, idle: true });
    if (old) stacks.push({ thread, frames: [...path], weight: 0, old });
  }
  return { ...data, stacks };
}

document.querySelectorAll(".flame-data").forEach((holder) => {
  showFlame(/** @type {HTMLElement} */ (holder), flameProfileOfCalls(dataOf(holder)));
});
