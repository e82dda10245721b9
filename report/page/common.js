/* What the timeline and the flame graphs share. Log text only ever goes into textContent. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} className
 * @param {string} text
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

/**
 * @param {Element} holder An element whose first child holds JSON.
 * @returns {any} A mark that would turn the direction of text is spelled out, as in the rest of the page.
 */
function dataOf(holder) {
  const json = holder.children[0].textContent || "null";
  return JSON.parse(json.replace(/\\(?:\\|(u202[a-e]|u206[6-9]))/g, (escape, mark) => (mark ? `\\${escape}` : escape)));
}
