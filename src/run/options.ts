import { availableParallelism, totalmem } from "node:os";
import { optionHint } from "../../compiler/graph/option-hint.js";
import type { Endpoint, RowsSpec } from "../../dsl/endpoints/endpoint.js";
import { CompileError } from "../../dsl/errors.js";
import { tagOf } from "../../dsl/values/describe-value.js";
import type { Progress, Tuning } from "../../runtime/execution/context.js";
import { checkFlag } from "../../runtime/values/check-flag.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { showValue } from "../../runtime/values/problem.js";
import { bytesOf } from "../../runtime/values/sizes.js";
import type { WorkflowEvent } from "../../runtime/workflow/job.js";
import type { LineageEvent } from "../report/lineage/event.js";

/** How to run a flow. No option but `params`, `cwd`, `mapPaths` and `swap` changes the result. */
export interface RunOptions {
  /** Values for its parameters. Text is parsed as the parameter's type. */
  readonly params?: Readonly<Record<string, unknown>>;
  /** Where relative paths start. The default is the working directory. */
  readonly cwd?: string;
  /**
   * Where the drives, shares and folders of each `windowsPath` are on this machine.
   * @example await run(load, { mapPaths: { "C:\\Data": "./data" } });
   */
  readonly mapPaths?: Readonly<Record<string, string>>;
  /**
   * Rows in memory that take the place of sources and destinations. Each goes by its endpoint, by its path or table as
   * that is written, or by its step's name. A destination adds its rows to the array when its flow commits.
   * @example await run(load, { swap: { "in/orders.csv": [{ id: 1 }], "out/large.csv": written } });
   */
  readonly swap?: Readonly<Record<string, SwappedRows>> | readonly (readonly [string | Endpoint, SwappedRows])[];
  /** How many threads may work, the calling one included. The default is one for each core, up to 8. */
  readonly threads?: number;
  /** What the run may hold before it spills: bytes, or text such as `"512MB"`. The default is a quarter of memory. */
  readonly memoryLimit?: number | string;
  /** `false` skips the passes, and runs each step as a segment of its own. */
  readonly optimize?: boolean;
  /** `false` does not wait for outputs to reach the disk. They are still whole after a kill, but not a power cut. */
  readonly fsync?: boolean;
  /** About how much of a source one thread takes at a time. The default is 2 MB, or less if memory is short. */
  readonly chunkSize?: number | string;
  /** `false` reads all delimited text with the careful parser, which is much slower. */
  readonly fastPath?: boolean;
  /** Cancels the run, which then throws a `CancelledError`. */
  readonly signal?: AbortSignal;
  /** Called for each chunk of rows that a source or a blocking step gives. */
  readonly onProgress?: (progress: Progress) => void;
  /** Goes on from a workflow's checkpoint, if it has one. A data flow by itself never has. */
  readonly resume?: boolean;
  /** Skips each file-to-file data flow whose inputs, code, parameters and outputs are as its last run left them. */
  readonly ifChanged?: boolean;
  /** An HTML file to write the plan and its counts to, whether the run succeeds or not. `NAME.report.json` gets JSON. */
  readonly report?: string;
  /** How many rows of each output the report shows, rejects included. The default is none. */
  readonly samples?: number;
  /** Has workers do what they can of the run. It is the URL of the Redis server that they take their jobs from. */
  readonly redis?: string;
  /** Where jobs leave their rows. Every machine must have it at the same path. The default is `.rowfuse` in `cwd`. */
  readonly shared?: string;
  /** The queue that the workers serve. The default is the task's name. */
  readonly queue?: string;
  /** About how much input one job takes. The default is 32 to 512 MB, by the input's size and the number of workers. */
  readonly jobSize?: number | string;
  /** Is given OpenLineage events, one at a time. If it fails, the run goes on, and the process gets a warning. */
  readonly onLineage?: (event: LineageEvent) => void | Promise<void>;
}

/** For a source with several outputs, an object that has the rows of each. */
type SwappedRows = RowsSpec["rows"] | Readonly<Record<string, RowsSpec["rows"]>>;

/** How to run a workflow, or any other task. Its data flows each take the options that they would by themselves. */
export interface WorkflowOptions extends RunOptions {
  /** Where its checkpoint is kept, or `false` for none. The default is `.NAME.checkpoint` in `cwd`. */
  readonly checkpoint?: string | false;
  /** Says that whatever has changed since the checkpoint was written is a fix, so that `resume` may go on. */
  readonly fixed?: boolean;
  /** Starts again after a run that did not finish, even if that repeats what it did, such as an append. */
  readonly restart?: boolean;
  /** How many tasks may work at once. The default is the workflow's own limit, or two more than there are cores. */
  readonly concurrency?: number;
  /** Called as tasks start and end, and for each warning, error and message. */
  readonly onEvent?: (event: WorkflowEvent) => void;
}

export const OPTIONS: readonly (keyof RunOptions)[] = [
  "params",
  "cwd",
  "mapPaths",
  "threads",
  "memoryLimit",
  "optimize",
  "fsync",
  "chunkSize",
  "fastPath",
  "signal",
  "onProgress",
  "resume",
  "swap",
  "ifChanged",
  "report",
  "samples",
  "redis",
  "shared",
  "queue",
  "jobSize",
  "onLineage",
];

/** Past this many, threads cost more memory than they gain speed: one thread still finds all row boundaries. */
const MOST_DEFAULT_THREADS = 8;
const MOST_THREADS = 64;
const SMALLEST_CHUNK = 64 * 1024;
const LARGEST_CHUNK = 2 * 2 ** 20;
const CHUNK_BYTES_IN_ALL = 8 * 2 ** 20;

export function tuningOf(options: RunOptions): Tuning {
  refuseUnknownOptions(options, OPTIONS);
  refuseWrongKinds(options);
  const { threads = Math.min(availableParallelism(), MOST_DEFAULT_THREADS) } = options;
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw invalidOption("threads", threads, `Give a whole number from 1 to ${MOST_THREADS}.`);
  }
  const memory = () => Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const memoryLimit = bytesOf("memoryLimit", options.memoryLimit ?? Math.floor(memory() / 4), Infinity);
  // Each thread has a few chunks on their way, with what it makes of them.
  const share = Math.min(CHUNK_BYTES_IN_ALL, memoryLimit / 32) / threads;
  const chunkSize = Math.floor(Math.max(SMALLEST_CHUNK, Math.min(LARGEST_CHUNK, share)));
  return {
    threads,
    memoryLimit,
    chunkSize: bytesOf("chunkSize", options.chunkSize ?? chunkSize, 16 * 2 ** 20),
    fastPath: flagOf("fastPath", options.fastPath),
    fsync: flagOf("fsync", options.fsync),
  };
}

export function refuseWrongKinds({ params, cwd, mapPaths, signal, onProgress }: RunOptions): void {
  if (params !== undefined && (params === null || typeof params !== "object" || Symbol.iterator in params))
    throw invalidOption("params", params, "Give an object.");
  if (cwd !== undefined && typeof cwd !== "string") throw invalidOption("cwd", cwd, "Give a folder's path as text.");
  const isPath = (path: unknown) => typeof path === "string" && path !== "";
  if (mapPaths !== undefined && (tagOf(mapPaths) !== "Object" || !Object.entries(mapPaths).flat().every(isPath)))
    throw invalidOption("mapPaths", mapPaths, 'Give a folder for each Windows path, as in { "C:\\\\Data": "./data" }.');
  if (signal !== undefined && typeof signal?.addEventListener !== "function") {
    throw invalidOption("signal", signal, "Give an AbortSignal, such as controller.signal.");
  }
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw invalidOption("onProgress", onProgress, "Give a function.");
  }
}

export function refuseUnknownOptions(given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((option) => !known.includes(option));
  if (unknown === undefined) return;
  const reason = `There is no option ${showValue(unknown)}.`;
  throw new CompileError({ code: "unknown_option", reason, hint: optionHint(unknown, known) });
}

/** A switch that is on unless it is turned off. */
export function flagOf(option: string, given: unknown = true): boolean {
  return checkFlag(option, given);
}
