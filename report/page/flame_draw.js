/* Draws the frames of a flame graph, root at the top, as the items of a tree. */

const FLAME_ROW_PX = 20;
const FLAME_DETAILS_LETTERS = 170;
const FLAME_NARROWEST_LABELLED = 0.06;

/**
 * @param {FlameNode} node
 * @returns {string} Red for what grew, and blue for what shrank.
 */
function flameGrowthColour({ weight, old }) {
  const change = (weight - old) / Math.max(old, weight) || 0;
  return `hsl(${change > 0 ? 5 : 215} ${Math.round(Math.abs(change) * 85)}% var(--flame-lightness))`;
}

/**
 * A screen reader gets the words on the frame first, so that speech input can name it by them.
 * @param {FlameView} view
 * @param {HTMLElement} frame
 * @param {FlameNode} node
 * @param {number} width
 */
function flameLabel(view, frame, node, width) {
  const { symbol, kind } = node;
  const mark = flameIsCulprit(node) ? "culprit" : "";
  const name = kind === "fold" && symbol.image ? `${symbol.name}: ${symbol.image}` : symbol.name;
  const figure = view.isComparison ? flameChange(view, node) : flameShare(view, node.weight);
  const words = [mark, name, figure].filter(Boolean);
  const rest = flameFacts(view, node).filter((fact) => !words.includes(fact));
  frame.setAttribute("aria-label", [words.join(" "), ...rest].join(", "));
  if (name.length > FLAME_DETAILS_LETTERS) frame.title = name;
  if (width < FLAME_NARROWEST_LABELLED) return;
  if (mark) make(frame, "b", "", mark).after(" ");
  make(frame, "span", "", name).after(" ");
  make(frame, "small", "", figure);
}

/**
 * @param {FlameView} view
 * @param {FlameBox} box
 * @returns {HTMLElement}
 */
function flameDrawBox(view, { node, depth, left, width }) {
  const { symbol, kind } = node;
  const frame = make(view.parts.frames, "div", `flame-${kind}`);
  frame.classList.toggle("flame-app", Boolean(symbol.app));
  frame.classList.toggle("flame-culprit", flameIsCulprit(node));
  frame.style.cssText = `top:${depth * FLAME_ROW_PX}px;left:${left * 100}%;width:${width * 100}%`;
  if (view.isComparison && kind === "function") frame.style.backgroundColor = flameGrowthColour(node);
  frame.tabIndex = -1;
  frame.setAttribute("role", "treeitem");
  frame.setAttribute("aria-level", String(depth + 1));
  if (kind === "fold") frame.setAttribute("aria-expanded", "false");
  flameLabel(view, frame, node, width);
  return frame;
}

/**
 * @param {FlameView} view
 * @param {FlameBox} box
 */
function flameShowDetails(view, { node }) {
  view.parts.details.textContent = "";
  make(view.parts.details, "b", "", flameShortName(node.symbol.name, FLAME_DETAILS_LETTERS));
  make(view.parts.details, "span", "", flameFacts(view, node).join(", "));
}

/**
 * The cursor is the graph's one stop for the Tab key.
 * @param {FlameView} view
 * @param {number} at A place in `view.boxes`.
 * @returns {HTMLElement}
 */
function flameSetCursor(view, at) {
  if (view.elements[view.cursor]) view.elements[view.cursor].tabIndex = -1;
  view.cursor = at;
  view.elements[at].tabIndex = 0;
  flameShowDetails(view, view.boxes[at]);
  return view.elements[at];
}

/**
 * Scrolls the graph, and never the page.
 * @param {FlameView} view
 */
function flameScrollToCursor({ parts, boxes, cursor }) {
  const row = Math.max(boxes[cursor].depth - Math.floor(parts.scroller.clientHeight / FLAME_ROW_PX / 2), 0);
  parts.scroller.scrollTop = row * FLAME_ROW_PX;
}

/** @param {FlameView} view */
function flameMarkMatches({ boxes, elements, matches, query, parts }) {
  parts.frames.classList.toggle("flame-searching", Boolean(query));
  boxes.forEach(({ node }, at) => {
    const isMatch = [node, ...node.folded].some((each) => flameIsAt(each, matches));
    elements[at].classList.toggle("flame-match", isMatch);
  });
}

/**
 * @param {FlameView} view
 * @param {(node: FlameNode) => boolean} isWanted The widest such frame gets the cursor.
 */
function flameDraw(view, isWanted) {
  const { frames, notes, out } = view.parts;
  const hadFocus = [frames, out].some((part) => part.contains(document.activeElement));
  const { boxes, counts } = flameLayout(view);
  const [widest] = boxes.filter((box) => isWanted(box.node)).sort((a, b) => b.width - a.width);
  frames.textContent = "";
  frames.style.height = `${(boxes.reduce((depth, box) => Math.max(depth, box.depth), 0) + 1) * FLAME_ROW_PX}px`;
  view.boxes = boxes;
  view.elements = boxes.map((box) => flameDrawBox(view, box));
  notes.textContent = flameNotes(view, counts);
  flameMarkMatches(view);
  const cursor = flameSetCursor(view, Math.max(boxes.indexOf(widest), 0));
  if (hadFocus) cursor.focus({ preventScroll: true });
  out.disabled = view.zoom.length === 1 && !view.through;
}
