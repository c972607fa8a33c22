import type { PauseTimeout } from "./limits.js";
import type { SharedTransaction } from "./shared-transaction.js";
import type { Turns } from "./turns.js";

/** What a task passes down to those inside it. */
export interface Conditions {
  readonly signal: AbortSignal;
  /** For a task that has a timeout and does its own work. */
  readonly pauseTimeout?: PauseTimeout;
  /** The limits on tasks at once, innermost first. */
  readonly limits: readonly Turns[];
  readonly memoryShare: number;
  readonly transaction?: SharedTransaction;
  /** Whether a transaction around it has the turn at SQLite and retained sessions. */
  readonly hasSoleTurn?: boolean;
  /** What a checkpoint is told: that tasks have finished, only the values that they set, or nothing. */
  readonly records: "all" | "values" | "nothing";
}
