/* The stretch of time that the timeline shows. It never leaves the capture. */

const NARROWEST_VIEW_MS = 0.01;
const LEAST_MARGIN_MS = 100;

class TimeView {
  /**
   * @param {number} first
   * @param {number} last
   * @param {() => void} onChange
   */
  constructor(first, last, onChange) {
    const padding = Math.max(last - first, 1) / 100;
    this.first = first - padding;
    this.last = last + padding;
    this.from = this.first;
    this.to = this.last;
    this.onChange = onChange;
  }

  /** @returns {number} */
  width() {
    return this.to - this.from;
  }

  /**
   * @param {number} from
   * @param {number} wanted The width.
   */
  show(from, wanted) {
    const width = Math.min(Math.max(wanted, NARROWEST_VIEW_MS), this.last - this.first);
    this.from = Math.max(Math.min(from, this.last - width), this.first);
    this.to = this.from + width;
    this.onChange();
  }

  showAll() {
    this.show(this.first, Infinity);
  }

  /** @param {Selected} selected */
  frame({ from, to }) {
    const margin = Math.max(to - from, LEAST_MARGIN_MS);
    const first = Math.max(from - margin, this.first);
    this.show(first, Math.min(to + margin, this.last) - first);
  }

  /** @param {number} ms A moment that must be in view. */
  reveal(ms) {
    const isInside = ms >= this.from && ms <= this.to;
    this.show(isInside ? this.from : ms - this.width() / 2, this.width());
  }

  /** @param {number} share Of the view's width. */
  pan(share) {
    this.show(this.from + share * this.width(), this.width());
  }

  /**
   * @param {number} factor
   * @param {number} share Where across the view the fixed point is.
   */
  zoom(factor, share) {
    const width = Math.max(this.width() * factor, NARROWEST_VIEW_MS);
    this.show(this.from + share * (this.width() - width), width);
  }
}
