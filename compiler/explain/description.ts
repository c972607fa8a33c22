// A plan as plain data: what `explain` prints as JSON, and what the report page, Mermaid and OpenLineage are made from.
// Each `run` field is there only if the plan was run.

import type { Blocking } from "../../runtime/plan/plan.js";
import type { RowCounts } from "../../runtime/plan/row-counts.js";

/** A plan as plain data, which `explain` gives with `format: "json"`. */
export interface PlanDescription {
  /** Fields may be added without a change of version. */
  readonly version: 1;
  /** The workflow, or the data flow. */
  readonly task: TaskDescription;
  readonly run?: RunDescription;
}

export interface RunDescription {
  readonly status: "done" | "failed" | "cancelled";
  /** In UTC, as ISO 8601. */
  readonly started: string;
  readonly milliseconds: number;
  readonly failure?: FailureDescription;
}

export interface FailureDescription {
  readonly code: string;
  /** The way to the task, with the pass that each loop was at in brackets, and the `name` of a step. */
  readonly task?: string;
  readonly step?: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: string;
  /** It can quote a row's values, so it is there only with samples. */
  readonly message?: string;
}

/** Where a step or a task was declared. */
export interface Declaration {
  readonly file: string;
  readonly line: number;
  /** That line of the file, if it can be read. */
  readonly text?: string;
}

export interface TaskDescription {
  readonly name: string;
  /** The names from the workflow down to it. No other task has it. */
  readonly path: string;
  /** `workflow`, `sequence`, `parallel`, `forEach`, `forLoop`, `dataFlow`, `execute`, `set`, `script` or `operation`. */
  readonly kind: string;
  /** What it does, in a few words. */
  readonly summary: string;
  readonly notes: readonly string[];
  readonly declared?: Declaration;
  /** What it waits for. In a sequence, that includes the task before it. */
  readonly after: readonly LinkDescription[];
  /** A container's tasks, or a loop's body. */
  readonly tasks: readonly TaskDescription[];
  readonly handlers: readonly { readonly event: string; readonly task: TaskDescription }[];
  /** For a data flow whose plan is known. */
  readonly flow?: FlowDescription;
  /** Over all the passes of the loops around it. */
  readonly run?: {
    readonly succeeded: number;
    readonly failed: number;
    readonly skipped: number;
    readonly restored: number;
    readonly milliseconds: number;
  };
}

export interface LinkDescription {
  /** The `path` of another task of the same container. */
  readonly task: string;
  readonly on: "success" | "failure" | "completion";
  /** Whether it also holds if that task was skipped. */
  readonly orSkipped?: true;
  /** As in "and count > 0". */
  readonly condition?: string;
  /** Whether another of its links could let it start in this one's place. */
  readonly isAlternative: boolean;
}

export interface FlowDescription {
  readonly isOptimized: boolean;
  /** Each comes after those that it reads. */
  readonly steps: readonly StepDescription[];
  readonly segments: readonly SegmentDescription[];
  readonly run?: {
    readonly threads: number;
    readonly peakBytes: number;
    readonly spilledBytes: number;
    /** Set if `ifChanged` skipped it, so that it has no counts. */
    readonly isUnchanged?: boolean;
  };
}

/** One function of generated code. */
export interface SegmentDescription {
  /** From 1. */
  readonly number: number;
  readonly onCallingThread: boolean;
  readonly code: string;
  readonly run?: {
    /** On all threads together. */
    readonly milliseconds: number;
    /** The most working memory that it held at once, with the sorts, groups and tables that it fills. */
    readonly peakBytes: number;
  };
}

export interface StepDescription {
  /** Its index in `steps`. */
  readonly id: number;
  readonly name: string;
  readonly kind: string;
  /** For a step that the compiler added to help the one of that name: as in "table for". */
  readonly role?: string;
  readonly blocking: Blocking;
  readonly declared?: Declaration;
  /** The `number` of the segment that has its code, if it has any. */
  readonly segment?: number;
  /** What it does outside generated code, and what the compiler decided about it. */
  readonly notes: readonly string[];
  /** For a lookup. */
  readonly cache?: { readonly mode: "full" | "partial" | "none"; readonly reasons: readonly string[] };
  readonly inputs: readonly InputDescription[];
  readonly outputs: readonly OutputDescription[];
  /** For a destination: the columns that it is given to store. */
  readonly stores?: readonly ColumnDescription[];
  readonly run?: RowCounts;
}

interface InputDescription {
  /** The `id` of a step, and the `name` of one of its outputs. */
  readonly step: number;
  readonly output: string;
  /** Its rows are looked up, and do not flow through. */
  readonly isReference: boolean;
}

interface OutputDescription {
  /** `main`, `errors`, `noMatch`, `unselected`, `table`, or the name of a branch. */
  readonly name: string;
  readonly isError: boolean;
  readonly columns: readonly ColumnDescription[];
  readonly run?: {
    readonly rows: number;
    /** Its first rows as canonical text, if samples were asked for. */
    readonly sample?: { readonly columns: readonly string[]; readonly rows: readonly (readonly (string | null)[])[] };
  };
}

export interface ColumnDescription {
  readonly name: string;
  /** As it is declared, such as `t.decimal(8, 2)`. */
  readonly type: string;
  /** Whether anything after it uses it. If not, it is pruned. */
  readonly isUsed: boolean;
  /** The columns that its values come straight from. Follow them to trace it to its sources. */
  readonly from: readonly ColumnOrigin[];
}

export interface ColumnOrigin {
  readonly step: number;
  readonly output: string;
  readonly column: string;
  readonly how: "copied" | "computed" | "aggregated";
}
