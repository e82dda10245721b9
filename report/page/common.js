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
 * @returns {any}
 */
function dataOf(holder) {
  return JSON.parse(holder.children[0].textContent || "null");
}
