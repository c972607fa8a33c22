// What workers are told. Redis has only where a file of orders is, and which of its jobs to do. The file is in the shared
// folder, and has values but no code and no secret.
import { readFile, writeFile } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import type { Facts } from "../../compiler/compile.js";
import type { Graph } from "../../compiler/graph/graph.js";
import type { TableField } from "../../dsl/workflow/actions.js";
import type { InputFile } from "../../runtime/connectors/input-files.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import type { StepId } from "../../runtime/plan/plan.js";
import type { SpreadPlan } from "../../runtime/plan/spread.js";
import type { LegPart } from "../../runtime/spread/leg-job.js";
import { failStaging, SHARED_FILE_MODE } from "../../runtime/spread/shared-files.js";
import type { StagedJob } from "../../runtime/spread/staging-file.js";
import type { Portable } from "../../runtime/values/portable.js";
import type { Briefing } from "./errands/letters.js";

export interface JobData {
  readonly orders: string;
  readonly index: number;
  readonly fingerprint: string;
}

/** With the time that the submitter found, by which a worker knows that it has the same file. */
export interface SharedFile extends InputFile {
  readonly modified: number;
}

export interface Setting {
  /** Where relative paths start. */
  readonly folder: string;
  readonly mapPaths: Readonly<Record<string, string>>;
  /** The values of Refs, by their places among the task's. */
  readonly values: ReadonlyMap<number, Portable>;
}

/** All that a worker needs to make the submitter's plan of its own copy of the flow. */
export interface FlowSetting
  extends Setting,
    Pick<Bindings, "usings" | "startTime">,
    Pick<Graph, "taps" | "hasOpenViewers" | "pinned"> {
  /** For a flow that is built from a table's columns. */
  readonly fields: readonly TableField[] | undefined;
  readonly facts: Facts;
  readonly compiling: { readonly optimize: boolean; readonly memoryLimit: number };
  readonly tuning: { readonly chunkSize?: number | string; readonly fastPath?: boolean };
  readonly spread: SpreadPlan;
  /** For each source in a database: which that is. */
  readonly databases: ReadonlyMap<StepId, string>;
}

interface SurveyJob {
  readonly source: StepId;
  readonly file: SharedFile;
}

export interface LegAssignment extends LegPart {
  /** For a leg that reads a source. */
  readonly files?: readonly SharedFile[];
}

export interface OrdersOf {
  survey: { flow: FlowSetting; jobs: readonly SurveyJob[]; result: { end: number; lines: number } | null };
  leg: {
    flow: FlowSetting;
    jobs: readonly LegAssignment[];
    done: readonly (readonly StagedJob[] | undefined)[];
    result: { staged: StagedJob; isStopped: boolean; progress: JobProgress };
  };
  task: { setting: Setting; jobs: readonly [Briefing]; result: string };
}

export type JobKind = keyof OrdersOf;
export type Orders<Kind extends JobKind = JobKind> = {
  [K in Kind]: { kind: K } & Readonly<Omit<OrdersOf[K], "result">>;
}[Kind];

/** How far a job's origin has got. */
export interface JobProgress {
  readonly rows: number;
  readonly bytes: number;
}

export const writeShared = (path: string, value: unknown): Promise<void> =>
  writeFile(path, serialize(value), { mode: SHARED_FILE_MODE }).catch(failStaging);

export const readShared = <Value>(path: string): Promise<Value> => readFile(path).then(deserialize).catch(failStaging);

/** An error's words can quote rows, so a job that fails leaves them here, and tells Redis only its code. */
export const errorFileOf = ({ orders, index }: Pick<JobData, "orders" | "index">): string => `${orders}-${index}.error`;
