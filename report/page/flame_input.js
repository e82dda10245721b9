/* The mouse and the keys in a flame graph. A key that does nothing here is left to the browser. */

/**
 * @param {FlameView} view
 * @param {string} key
 * @returns {FlameBox | undefined} Where an arrow key leads; the same box at an edge.
 */
function flameNeighbour({ boxes, cursor }, key) {
  const box = boxes[cursor];
  const row = boxes.filter((each) => each.depth === box.depth);
  return new Map([
    ["ArrowUp", box.caller || box],
    ["ArrowDown", boxes.find((each) => each.caller === box) || box],
    ["ArrowLeft", row[row.indexOf(box) - 1] || box],
    ["ArrowRight", row[row.indexOf(box) + 1] || box],
  ]).get(key);
}

/**
 * @param {FlameView} view
 * @param {KeyboardEvent} event
 */
function flameOnFrameKey(view, event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const neighbour = flameNeighbour(view, event.key);
  if (neighbour) view.elements[view.boxes.indexOf(neighbour)].focus();
  else if (event.key === "Enter") flameOpen(view, view.boxes[view.cursor]);
  else return;
  event.preventDefault();
}

/** @param {FlameView} view */
function flameListen(view) {
  const { frames, all } = view.parts;
  /** @type {(type: string, act: (at: number) => void) => void} */
  const onFrame = (type, act) => {
    frames.addEventListener(type, ({ target }) => {
      const frame = /** @type {Element} */ (target).closest("[role=treeitem]");
      const at = view.elements.indexOf(/** @type {HTMLElement} */ (frame));
      if (at >= 0) act(at);
      else flameShowDetails(view, view.boxes[view.cursor]);
    });
  };
  onFrame("focusin", (at) => flameSetCursor(view, at));
  onFrame("mousemove", (at) => flameShowDetails(view, view.boxes[at]));
  onFrame("click", (at) => {
    view.elements[at].focus({ preventScroll: true });
    flameOpen(view, view.boxes[at]);
  });
  frames.addEventListener("mouseleave", () => flameShowDetails(view, view.boxes[view.cursor]));
  frames.addEventListener("keydown", (event) => flameOnFrameKey(view, event));
  all.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !flameZoomOut(view)) return;
    event.preventDefault();
    event.stopPropagation();
  });
}
