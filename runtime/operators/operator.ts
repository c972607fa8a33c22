import type { RowCallback } from "../../dsl/steps/nodes.js";
import type { FileCommit } from "../commit/file-commit.js";
import type { Chunk } from "../execution/chunk.js";
import type { ExecutionContext } from "../execution/context.js";
import type { Tallies } from "../execution/tallies.js";
import type { Delivery } from "../plan/connectors.js";
import type { Plan } from "../plan/plan.js";

/** A delivery that another thread is still making. */
export interface PendingDelivery {
  readonly pending: Promise<Delivery>;
}

export function pendingDelivery(pending: Promise<Delivery>): PendingDelivery {
  // A phase that has stopped leaves it unread, and then its failure is of no interest.
  pending.catch(() => {});
  return { pending };
}

/** What a phase wants of its origin. */
export interface Demand {
  /** Aborted once the rest of the rows are not wanted. */
  readonly signal: AbortSignal;
  /** About how many bytes the next delivery should have. */
  chunkSize(): number;
}

/** A stage at work. Its methods run on the calling thread, and it hands heavy work to the thread pool. */
export interface Operator {
  /** Called for each chunk that has rows for it, in order. */
  process?(chunk: Chunk): void | Promise<void>;
  /** While this is true, `process` is called for the other chunks too. */
  readonly isHolding?: boolean;
  /** Whether the next call of `process` may start before this one has settled. */
  readonly overlaps?: boolean;
  /** Called once its input has ended. */
  finish?(): Promise<void>;
  /** Called once the flow has no more use for it, however that came about. */
  close?(): Promise<void>;
  /** For a sampling step: what repeats its sample. */
  readonly seed?: number;
  /** For a source, or a blocking step whose input has ended: its rows. */
  produce?(demand: Demand): AsyncIterable<Delivery | PendingDelivery>;
  /** For a source: fails if the file that it is reading has changed, which may be why something else failed. */
  requireSameFile?(): Promise<void>;
  /** Time at work, on all threads together, where it keeps count. */
  milliseconds?: number;
  /** For a segment: the most memory that it had taken, and that was still in use. */
  peakBytes?: number;
  /** Whether its phase should read ahead no further than it must. */
  readonly isInNoHurry?: boolean;
  /** What the deliveries' `bytes` will add up to, if that is known. */
  readonly totalBytes?: number;
}

export interface OperatorServices {
  readonly context: ExecutionContext;
  readonly plan: Plan;
  readonly tallies: Tallies;
  /** Where relative paths start. */
  readonly folder: string;
  /** Files that are staged here are committed, or aborted, with the rest of the flow. */
  readonly files: FileCommit;
  /** Set if the run must write nothing. */
  readonly isDry?: boolean;
  /** The step's `.using()` values, with Refs resolved. */
  readonly using: Readonly<Record<string, unknown>>;
  readonly callbacks: readonly (RowCallback | undefined)[];
}

/** Each value's canonical text. */
export type TextRow = readonly (string | null)[];

/** Is shown the rows of an output, in order. The flow waits for it. */
export interface Watcher {
  /** Set if it is likely to stop the run early. */
  readonly isInNoHurry?: boolean;
  /** @param rows They are decoded as they are asked for, and only until it has settled. */
  see(rows: Iterable<TextRow>, signal: AbortSignal): void | Promise<void>;
  /** Called after the last row. */
  end?(signal: AbortSignal): void | Promise<void>;
}

/** What the script operator calls. */
export interface RowTask {
  /** Gives an object of the new columns, or a promise of one. A Problem that it throws is the row's; a RowfuseError is the run's. */
  row(row: Record<string, unknown>): unknown;
}

/** The same, for several rows at a time. */
export interface BatchTask {
  /** Called before any rows, perhaps more than once. */
  start(): Promise<void>;
  /** Gives each row's object, or its Problem or Error. What it throws is the run's. */
  batch(rows: readonly Record<string, unknown>[]): Promise<readonly unknown[]>;
  close(): Promise<void>;
}
