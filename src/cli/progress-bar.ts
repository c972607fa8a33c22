import type { WriteStream } from "node:tty";
import { printable } from "../../dsl/wording.js";
import type { Progress } from "../../runtime/execution/context.js";
import { countText } from "../report/figures.js";
import { durationText } from "./summary.js";

const REDRAW_MILLISECONDS = 100;
const BAR_WIDTH = 20;

/** One line on a terminal: how far the current source or blocking step has got, its rate, and the time left. */
export class ProgressBar {
  readonly #terminal: WriteStream;
  #step: string | undefined;
  #stepStarted = performance.now();
  #lastHeard = performance.now();
  #lastDrawn = performance.now();
  #isShown = false;
  #isHidden = false;

  constructor(terminal: WriteStream) {
    this.#terminal = terminal;
  }

  show({ step, rows, bytes, totalBytes }: Progress): void {
    const now = performance.now();
    if (step !== this.#step) [this.#step, this.#stepStarted] = [step, this.#lastHeard];
    this.#lastHeard = now;
    if (this.#isHidden || now - this.#lastDrawn < REDRAW_MILLISECONDS) return;
    this.#lastDrawn = now;

    const elapsed = now - this.#stepStarted;
    const parts = [`${countText(rows)} rows`, `${countText(Math.round((1000 * rows) / elapsed))} rows/s`];
    if (totalBytes && bytes > 0) {
      const done = Math.min(bytes / totalBytes, 1);
      const bar = "█".repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
      parts.unshift(`${bar} ${Math.floor(100 * done)}%`);
      parts.push(`${durationText((elapsed * (1 - done)) / done)} left`);
    }
    this.#isShown = true;
    this.clear();
    // A line that wrapped could not be cleared.
    this.#terminal.write([...parts, printable(step)].join("  ").slice(0, (this.#terminal.columns || 80) - 1));
  }

  hide(isHidden: boolean): void {
    this.#isHidden = isHidden;
    this.clear();
  }

  clear(): void {
    if (!this.#isShown) return;
    this.#terminal.cursorTo(0);
    this.#terminal.clearLine(0);
  }
}
