import { closestTo, find } from "./dom.js";

/** A graph opens no smaller than this, so that its labels can be read. */
const LEAST_READABLE = 0.8;
const [LEAST_SCALE, MOST_SCALE] = [0.01, 3];
const ZOOM_STEP = 1.25;
/** How far from the canvas's edge something must be, to count as in sight. */
const SIGHT_MARGIN = 32;

/** Zooms and pans one view's graph. Scrolling is the browser's own. */
export class Viewport {
  readonly #canvas: HTMLElement;
  readonly #graph: SVGSVGElement;
  readonly #readout: HTMLElement;
  #scale = 1;

  /** The view must be showing, so that it can be measured. */
  constructor(view: HTMLElement) {
    this.#canvas = find(".canvas", view);
    this.#graph = find(".graph", view);
    this.#readout = find(".scale", view);
    const { whole, across } = this.#fittingScales();
    this.#zoomTo(whole >= LEAST_READABLE ? whole : Math.max(across, LEAST_READABLE));
    this.#canvas.scrollTo(0, 0);
    this.reveal(find(".item", view));
    this.#canvas.addEventListener("wheel", (event) => this.#pinch(event), { passive: false });
    this.#canvas.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  /** Does what a zoom key says, and tells whether it was one. */
  zoom(key: string): boolean {
    if (key === "+" || key === "=") this.#zoomTo(this.#scale * ZOOM_STEP);
    else if (key === "-") this.#zoomTo(this.#scale / ZOOM_STEP);
    else if (key === "0") this.#zoomTo(1);
    else if (key === "f" || key === "F") this.#zoomTo(this.#fittingScales().whole);
    else return false;
    return true;
  }

  /** Brings an element to the middle, in each direction in which it is out of sight. */
  reveal(item: Element): void {
    const [box, canvas] = [item.getBoundingClientRect(), this.#canvas.getBoundingClientRect()];
    const offset = (start: "left" | "top", end: "right" | "bottom") => {
      if (box[start] >= canvas[start] + SIGHT_MARGIN && box[end] <= canvas[end] - SIGHT_MARGIN) return 0;
      return Math.min(
        (box[start] + box[end] - canvas[start] - canvas[end]) / 2,
        box[start] - canvas[start] - SIGHT_MARGIN,
      );
    };
    this.#canvas.scrollBy(offset("left", "right"), offset("top", "bottom"));
  }

  #fittingScales(): { whole: number; across: number } {
    const { width, height } = this.#graph.viewBox.baseVal;
    const across = Math.min(1, (this.#canvas.clientWidth - 1) / width);
    return { whole: Math.min(across, (this.#canvas.offsetHeight - 1) / height), across };
  }

  /** The point of the graph that is at `fixed` on the screen stays there. */
  #zoomTo(wanted: number, fixed = this.#pointOfInterest()): void {
    const before = this.#graph.getBoundingClientRect();
    const { width, height } = this.#graph.viewBox.baseVal;
    this.#scale = Math.min(Math.max(wanted, LEAST_SCALE), MOST_SCALE);
    this.#graph.setAttribute("width", String(width * this.#scale));
    this.#graph.setAttribute("height", String(height * this.#scale));
    this.#readout.textContent = `${Math.round(this.#scale * 100)}%`;
    const after = this.#graph.getBoundingClientRect();
    const growth = after.width / before.width;
    this.#canvas.scrollBy(
      after.x + (fixed.x - before.x) * growth - fixed.x,
      after.y + (fixed.y - before.y) * growth - fixed.y,
    );
  }

  #pointOfInterest(): { x: number; y: number } {
    const { x, y, width, height } = (this.#graph.querySelector(":focus") ?? this.#canvas).getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** A pinch on a touchpad comes as a wheel with Control. */
  #pinch(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const turn = Math.min(Math.max(event.deltaY, -25), 25);
    this.#zoomTo(this.#scale * Math.exp(-turn / 100), { x: event.clientX, y: event.clientY });
  }

  #drag(start: PointerEvent): void {
    const canvas = this.#canvas;
    const isOnScrollbar =
      start.target === canvas && (start.offsetX >= canvas.clientWidth || start.offsetY >= canvas.clientHeight);
    if (start.pointerType !== "mouse" || start.button !== 0 || isOnScrollbar || closestTo(start, ".opener")) return;
    const [left, top] = [canvas.scrollLeft + start.clientX, canvas.scrollTop + start.clientY];
    const dragging = new AbortController();
    function move({ clientX, clientY, pointerId }: PointerEvent): void {
      // Once captured, the press no longer ends in a click on a step. So a small slip must not count.
      if (Math.hypot(clientX - start.clientX, clientY - start.clientY) > 4) canvas.setPointerCapture(pointerId);
      if (canvas.hasPointerCapture(pointerId)) canvas.scrollTo(left - clientX, top - clientY);
    }
    addEventListener("pointermove", move, { signal: dragging.signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
  }
}
