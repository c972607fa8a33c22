import type { Spread } from "../../compiler/spread/spread-plan.js";
import type { Progress } from "../../runtime/execution/context.js";
import type { JobProgress, LegAssignment } from "./orders.js";

/** Adds up what a wave's jobs say of themselves, for each origin. */
export class MergedProgress {
  readonly #spread: Spread;
  readonly #jobs: readonly LegAssignment[];
  readonly #onProgress: ((progress: Progress) => void) | undefined;
  /** By job. It never goes back, even when a job starts again. */
  readonly #furthest = new Map<number, JobProgress>();
  readonly #told = new Map<number, number>();

  constructor(spread: Spread, jobs: readonly LegAssignment[], onProgress: ((progress: Progress) => void) | undefined) {
    this.#spread = spread;
    this.#jobs = jobs;
    this.#onProgress = onProgress;
  }

  report(results: ReadonlyMap<number, { progress: JobProgress }>, running: ReadonlyMap<number, JobProgress>): void {
    const {
      compiled: { graph, plan },
      spread,
    } = this.#spread;
    const totals = new Map<number, JobProgress>();
    for (const [index, { leg }] of this.#jobs.entries()) {
      const [now, before] = [results.get(index)?.progress ?? running.get(index), this.#furthest.get(index)];
      const furthest = now && now.rows >= (before?.rows ?? 0) ? now : before;
      if (furthest === undefined) continue;
      this.#furthest.set(index, furthest);
      const { rows = 0, bytes = 0 } = totals.get(leg) ?? {};
      totals.set(leg, { rows: rows + furthest.rows, bytes: bytes + furthest.bytes });
    }
    for (const [leg, total] of totals) {
      if (total.rows <= (this.#told.get(leg) ?? 0)) continue;
      this.#told.set(leg, total.rows);
      const { name, facts } = graph.steps[plan.stages[plan.phases[spread.legs[leg].phase].origin].steps[0]];
      this.#onProgress?.({ step: name, ...total, totalBytes: facts?.bytes });
    }
  }
}
