// A plan is plain data: it can be sent to another thread or written to a file. What cannot be (closures, paths,
// parameters, iterables) it names by step, and a run binds.

import type { Column, ColumnType } from "../../dsl/columns/column-type.js";
import type { AggregateFunction } from "../../dsl/steps/aggregate.js";
import type { Collation } from "../../dsl/steps/collation.js";
import type { RecordLayout } from "../batch/record-layout.js";
import type { ArqueroSettings } from "../operators/arquero/settings.js";
import type { FetchSettings } from "../operators/fetch/settings.js";
import type { FuzzyGroupingSettings } from "../operators/fuzzy/settings.js";
import type { ScriptSettings } from "../operators/script/settings.js";
import type { TermExtractionSettings } from "../operators/terms/settings.js";
import type { KeyOrder } from "../sorting/key-order.js";
import type { DimensionShape } from "./dimension.js";
import type { TextRules } from "./flat-file.js";
import type { GuardedColumn } from "./guarded-column.js";

/** Carries one block a chunk from the stage that writes it to those that read it. */
export type Channel = number;

/** A step's place in the order that rows meet steps. */
export type StepId = number;

/** How a step holds rows back: not at all, while it waits for another input or a callback, or until its input ends. */
export type Blocking = "non-blocking" | "partly blocking" | "blocking";

export interface StepInfo {
  readonly name: string;
  readonly kind: string;
  readonly blocking: Blocking;
  readonly location?: string;
  /** A helper that the compiler added, which reports leave out. */
  readonly hidden: boolean;
  /** The steps that were made of the same call, itself included. Its report adds up their counts. */
  readonly parts: readonly StepId[];
  /** Where the rows of each of that call's outputs are counted. */
  readonly outputs: Readonly<Record<string, Tally>>;
}

/** A number of rows that a step reports: an output's, or one of these. */
export const TALLIES = {
  in: "in",
  filtered: "filtered",
  merged: "merged",
  added: "added",
  written: "written",
  /** Followed by one of a dimension's outcomes. */
  outcome: "outcome:",
} as const;

export interface Tally {
  readonly step: StepId;
  readonly name: string;
}

/** What a source checks, and where its bad rows go. */
export interface SourceRules {
  readonly step: StepId;
  readonly columns: readonly GuardedColumn[];
  /** For a row that is bad as a whole. */
  readonly onError: "fail" | "redirect";
}

/** One output of a source that has several. */
export interface SourceTable {
  readonly port: string;
  readonly columns: readonly GuardedColumn[];
  readonly layout: RecordLayout;
}

export interface DelimitedInput extends SourceRules, TextRules {
  /** The delimiter that the segment expects, so that it may copy runs of fields as they lie. */
  readonly delimiter: number;
  /** The columns that no step uses. */
  readonly unused: readonly string[];
  /** The ranges of columns that the segment writes straight from their cells, as first and last index. */
  readonly runs: readonly (readonly [number, number])[];
}

interface StageBase {
  readonly steps: readonly StepId[];
  readonly inputs: readonly Channel[];
  readonly outputs: readonly Channel[];
}

/** Generated code: one chunk in, blocks out, never waiting. */
export interface SegmentStage extends StageBase {
  readonly kind: "segment";
  readonly code: string;
  readonly onCallingThread: boolean;
  /** Set if the input is delimited text and not a batch. */
  readonly delimited?: DelimitedInput;
  /** What each of the code's counters counts. */
  readonly counters: readonly (readonly Tally[])[];
}

export interface AggregateColumn extends Column {
  readonly function: AggregateFunction;
  /** Undefined when counting rows. */
  readonly input?: ColumnType;
  /** For the least or greatest text. */
  readonly collation?: Collation;
  /** Where its accumulator is in a group's record. */
  readonly offset: number;
}

/** What each hand-written operator needs to know. */
export interface OperatorSettings {
  /** Outputs: rows as text or a batch, or a batch for each of `tables`; then rejects if a batch source has them. */
  source: {
    readonly rules: SourceRules;
    readonly layout: RecordLayout;
    readonly tables?: readonly SourceTable[];
    readonly bytes?: number;
  };
  /** With `sifts`, its input has the rows that are already rejected too, and it gives all the rejects. */
  destination: {
    readonly layout: RecordLayout;
    readonly sifts?: { readonly input: RecordLayout; readonly rejects: RecordLayout };
  };
  /** A lookup that asks a database for the keys that it meets. */
  fetch: FetchSettings;
  table: {
    readonly layout: RecordLayout;
    /** With `"all"`, a key gives all its rows. */
    readonly duplicates: "error" | "first" | "all";
    /** Its records arrive in the order of their keys' bytes. */
    readonly inOrder?: boolean;
    readonly keepsUnmatched?: boolean;
  };
  /** Gives the rows of a join's table that matched nothing. */
  unmatched: { readonly table: StepId };
  /** `repeats` is whether one row can arrive on several inputs. */
  union: { readonly repeats: boolean };
  sort: {
    readonly order: KeyOrder;
    /** For each input, whether it is in that order already. */
    readonly inOrder: readonly boolean[];
    /** Set if no segment counts its rows. */
    readonly countsInput?: boolean;
  };
  orderCheck: { readonly order: KeyOrder; readonly layout: RecordLayout };
  /** Inputs: the threads' new groups, then values if it counts distinct ones. */
  aggregate: {
    readonly groups: RecordLayout;
    readonly columns: readonly AggregateColumn[];
    readonly output: RecordLayout;
    readonly hasOneGroup: boolean;
    readonly expectedKeys: number;
    readonly expectedValues: number;
  };
  /** Outputs: rows, then rejects if it has them. */
  pivot: {
    /** Keyed by the set, with room for a number in its state. */
    readonly input: RecordLayout;
    readonly output: RecordLayout;
    readonly rejects?: RecordLayout;
    readonly by: readonly string[];
    readonly key: string;
    readonly collation?: Collation;
    /** The values of `key` that have columns, as `keyTextOf` writes them. */
    readonly keys: readonly (string | null)[];
    /** The new columns: each takes an input column's value, from the row with one of `keys`. */
    readonly cells: readonly { readonly name: string; readonly value: string; readonly key: number }[];
    readonly ignoresUnknown: boolean;
  };
  /** Inputs: the rows, then the dimension's versions. Both are keyed. */
  dimensionRouter: {
    readonly shape: DimensionShape;
    readonly collation?: Collation;
    readonly layouts: readonly RecordLayout[];
    readonly outputs: readonly { readonly name: string; readonly port: string; readonly layout: RecordLayout }[];
  };
  /** Shows a watcher copies of rows, which go on without it. */
  tap: { readonly layout: RecordLayout };
  /** `offset` is where the number goes, unless nothing uses it. */
  rowNumber: { readonly offset?: number };
  /** Outputs: selected rows, then the others if they are wanted. */
  percentageSampling: object;
  rowSampling: object;
  fuzzyGrouping: FuzzyGroupingSettings;
  termExtraction: TermExtractionSettings;
  script: ScriptSettings;
  arquero: ArqueroSettings;
}

export type OperatorKind = keyof OperatorSettings;

export type OperatorStage<Kind extends OperatorKind = OperatorKind> = {
  [K in Kind]: StageBase & { readonly kind: K; readonly settings: OperatorSettings[K] };
}[Kind];

export type Stage = SegmentStage | OperatorStage;

/** One pass over the rows of a source or a blocking step. Phases run one after another. */
export interface Phase {
  /** The stage whose rows these are. A later phase of the same origin replays what earlier ones left unread. */
  readonly origin: number;
  /** The stages that each chunk goes through, in order. */
  readonly stages: readonly number[];
}

export interface Plan {
  readonly name: string;
  readonly steps: readonly StepInfo[];
  readonly stages: readonly Stage[];
  readonly phases: readonly Phase[];
}

/** What generated code needs to probe a table. */
export interface TableHandle {
  readonly address: number;
  /** A record whose every nullable field is null, which stands in for a missing match. */
  readonly nullRecord: number;
  /** The words that operators/table/table-layout.ts describes. */
  readonly header: number;
  readonly layout: RecordLayout;
}
