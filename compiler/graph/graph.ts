import type { Schema } from "../../dsl/columns/column-type.js";
import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { Sql } from "../../dsl/endpoints/sql.js";
import type { CacheMode } from "../../dsl/steps/lookup-types.js";
import type { ReferenceUse, RowCallback, StepKind, StepNode } from "../../dsl/steps/nodes.js";
import type { RecordLayout } from "../../runtime/batch/record-layout.js";
import type { LoadSettings } from "../../runtime/databases/load-plan.js";
import type { DelimitedFormat, EndpointFacts } from "../../runtime/plan/connectors.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import type { Blocking, DelimitedInput, OperatorKind, OperatorSettings, StepId } from "../../runtime/plan/plan.js";
import type { CallbackAnalysis } from "../callbacks/analyze-callback.js";
import type { Code } from "../codegen/code.js";
import type { Row } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";
import type { ColumnOrigin } from "../explain/description.js";
import type { CheckedExpression } from "../expressions/as-callback.js";
import type { Recipe } from "../recipes/recipe.js";
import type { Order } from "./order.js";
import type { TableKey } from "./table-key.js";

/** One output of one step. */
export interface Edge {
  readonly step: StepId;
  readonly port: string;
}

export const edgeKey = ({ step, port }: Edge): string => `${step}:${port}`;

/** A function of the row, or an SSIS expression in its place. */
export interface Callback {
  readonly function?: RowCallback;
  readonly expression?: CheckedExpression;
  readonly analysis: CallbackAnalysis;
  /** Its text as it was written. */
  readonly source?: string;
}

/** Passes may rely on these and on nothing else about what a step does. */
interface Effects {
  /** It can fail the run or reject a row. */
  readonly canFail?: boolean;
  /** It does something beyond its outputs. */
  readonly hasSideEffects?: boolean;
  /** Why the same rows and settings may give another result next time, in words that follow its name. */
  readonly varies?: string;
}

/** What a new or changed column is made of. */
export interface Derivation {
  readonly how: ColumnOrigin["how"];
  /** Of the step's first input. */
  readonly columns?: readonly string[];
  /** Of the table that it waits for. */
  readonly ofTable?: readonly string[];
}

export interface EmitContext {
  readonly segment: SegmentBuilder;
  readonly step: Step;
  readonly graph: Graph;
  /** For a step that has an operator too: the writer of a channel to it. Ask for each once. */
  toOperator(channel?: number): Code;
}

type OperatorPlan = { [Kind in OperatorKind]: { kind: Kind; settings: OperatorSettings[Kind] } }[OperatorKind];

interface OperatorContext {
  readonly step: Step;
  /** The batches that leave by an output. */
  layoutOf(port: string): RecordLayout;
  /** The batches that it reads, if no segment prepares them for it. */
  inputLayout(): RecordLayout;
}

/**
 * All that is particular to one step, as its file in compiler/steps describes it.
 *
 * With only `emit` it is a row step, and its outputs are in its segment. With `operator` too, the segment prepares
 * rows for the operator, and any outputs are the operator's. With only `operator` it reads its input as batches.
 * With `feed` and `operator`, each input's rows are written for the operator wherever they are made.
 */
export interface Behavior {
  /** Each output's columns. */
  readonly outputs: Readonly<Record<string, Schema>>;
  readonly blocking: Blocking;
  readonly effects: Effects;
  readonly callbacks: readonly Callback[];
  /** The input columns that it needs, to give these columns of each output. */
  needs(wanted: (port: string) => readonly string[]): Iterable<string>;
  emit?(context: EmitContext, inputs: readonly Row[]): Readonly<Record<string, Row>>;
  feed?(segment: SegmentBuilder, step: Step, row: Row, output: Code, input: number): void;
  operator?(context: OperatorContext): OperatorPlan;
  /** How many channels go from its code to its operator, if not one. */
  readonly channels?: number;
  /** The batches that its operator gives, if they are more than an output's live columns. */
  outputLayout?(step: Step, graph: Graph): RecordLayout;
  /** For a destination: the columns that its connector is given. */
  readonly stores?: Schema;
  /** For a source: what its segment needs to know, if it is read as delimited text. */
  delimited?(step: Step): Omit<DelimitedInput, "runs"> | undefined;
  /** If it only picks and renames columns: the input column behind each output column. */
  readonly projection?: ReadonlyMap<string, string>;
  /** If it writes its input's columns unconverted: which, in order. */
  readonly writes?: readonly string[];
  /** If all it does is add this column. */
  readonly adds?: string;
  /** If rows keep their order through it: the columns that it adds or gives new values. */
  readonly changes?: readonly string[];
  /**
   * For lineage. Without one, a column that is new or among `changes` is computed from all that the step needs anyway,
   * and any other is a copy of its namesake.
   */
  derivationOf?(column: string): Derivation | undefined;
  /** The order that it gives its rows. */
  readonly order?: Order;
  /** It can make several rows of one. If it has code, that starts a segment. */
  readonly expands?: boolean;
  /** Once its input has ended, its operator gives more rows, as an origin of their own. */
  readonly hasTail?: boolean;
  /** A step that must finish before it starts. */
  readonly waitsFor?: StepId;
  /** The table that it reads, and which of its columns it needs to give these columns of its outputs. */
  readonly table?: { readonly step: StepId; needs(wanted: (port: string) => readonly string[]): Iterable<string> };
  /** For a join by key: writes only the key of each row that could match, as its table has keys. */
  emitKey?(segment: SegmentBuilder, input: Row, output: Code, layout: RecordLayout): void;
  /** For `rowCount`: what its Ref names. */
  readonly counts?: object;
  readonly endpoint?: EndpointSpec;
  /** If it talks to a database: what its connector needs to know. */
  readonly database?: DatabaseUse;
  /** For a lookup in a table or a query, which need not be read whole. */
  readonly caching?: Caching;
  /** Equal for two helpers that would do the same with the same input, so that one can serve for both. */
  readonly signature?: string;
  /** Values that each run makes afresh. They join its `using`, so they are plain data. Only `src/run` calls this. */
  runValues?(run: { identify(): Promise<object>; readonly mapPaths: object }): object | Promise<object>;
  /** What `explain` says of it. */
  readonly notes?: readonly string[];
}

export type DatabaseUse = {
  readonly spec: DatabaseSpec;
  /** For a source that keeps its state in a database. */
  readonly state?: DatabaseSpec;
} & (
  | { readonly does: "read"; readonly columns: readonly GuardedColumn[]; readonly reference?: ReferenceUse }
  | ({ readonly does: "load" } & Pick<LoadSettings, "columns" | "redirects" | "hasOperations" | "dimension">)
  | {
      readonly does: "command";
      readonly statement: Sql;
      readonly input: Schema;
      readonly outputs: readonly GuardedColumn[];
    }
);

export interface Caching {
  /** The source step. */
  readonly reference: StepId;
  readonly mode: CacheMode;
  readonly cacheBytes: number | undefined;
  readonly hasQuery: boolean;
  readonly key: TableKey;
  /** The reference's columns that it adds. */
  readonly stored: Schema;
  /** What the step does if it fetches keys in place of reading its reference. */
  fetching(cacheBytes: number, keysAtATime: number): Behavior;
}

interface CallPlan {
  /** Why the callback must run on the calling thread, if it must. */
  readonly closureReason?: string;
  readonly cache?: { readonly results: boolean; readonly strings: boolean; readonly capacity: number };
  /** How to get its result without calling it, for most rows. */
  readonly recipe?: Recipe;
}

type HelperKind = "table" | "unmatched" | "orderCheck" | "align" | "sorted" | "tap";

/** A step in the graph. The fields after `behavior` are what facts and passes change. */
export interface Step {
  readonly id: StepId;
  readonly kind: StepKind | HelperKind;
  /** Set for a step that only helps another of the same name: the words for it, as in "table for". */
  readonly role?: string;
  /** The step as the user declared it, which may have become several. */
  readonly declared: {
    readonly kind: StepKind;
    readonly node: StepNode;
    readonly steps: readonly StepId[];
    readonly outputs: Readonly<Record<string, Edge>>;
  };
  readonly name: string;
  readonly location: string | undefined;
  readonly inputs: readonly Edge[];
  readonly using: Readonly<Record<string, unknown>>;
  readonly behavior: Behavior;

  readonly facts?: EndpointFacts;
  readonly calls: readonly CallPlan[];
  /** The columns of each output that something uses. */
  readonly live: Readonly<Record<string, Schema>>;
  /** The columns of its inputs that it uses. */
  readonly reads: readonly string[];
  /** Rows pass through it untouched, since nothing uses what it would do. */
  readonly pruned?: boolean;
  /** For a lookup in a database: how it is cached, and why. */
  readonly cache?: { readonly mode: Exclude<CacheMode, "auto">; readonly reasons: readonly string[] };
  /** For a reference that its lookups search: it is not read, and so has no phase. */
  readonly isSearched?: boolean;
  /** It looks up a slice of rows at a time, where it can. */
  readonly probesAhead?: boolean;
  /** For a sort or a merge: whether each input is in its order already, counting what files have recorded. */
  readonly sortedInputs?: readonly boolean[];
  /** For a sort: it stores each row as the line that its destination will write. */
  readonly renders?: { readonly columns: readonly string[]; readonly format: DelimitedFormat };
  /** For a destination: its rows arrive as finished lines. */
  readonly prerendered?: boolean;
}

/** Copies of an output's rows, for a watcher. */
export interface Tap {
  readonly edge: Edge;
  readonly columns: Schema;
  /** Set if only so many rows are wanted. No more are copied of each chunk. */
  readonly limit?: number;
  /** Set if it has only the keys that this join seeks. */
  readonly keysOf?: StepId;
}

/** Steps come after those they read from, and a step's id is its index. */
export interface Graph {
  readonly name: string;
  readonly steps: readonly Step[];
  /** Whether neighbouring steps may share a segment. */
  readonly fuses: boolean;
  /** What taps.ts has done to it, so that another process can do the same. */
  readonly taps?: readonly Tap[];
  readonly hasOpenViewers?: boolean;
  /** Steps whose callbacks count as closures, so that they are in segments of their own. */
  readonly pinned?: readonly StepId[];
  /** Set if its run must change nothing: no state is saved, and no index. */
  readonly isDry?: boolean;
  /** The steps of a dry run that the user has allowed their side effects. */
  readonly allowed?: readonly string[];
}

/** The steps that read each edge, by `edgeKey`. A step that reads an edge twice is there twice. */
export function readersOf({ steps }: Graph): Map<string, Step[]> {
  const readers = new Map<string, Step[]>();
  for (const step of steps) {
    for (const key of step.inputs.map(edgeKey)) readers.set(key, [...(readers.get(key) ?? []), step]);
  }
  return readers;
}

/** For each step, whether only rejects reach it. */
export function onErrorPaths({ steps }: Graph): boolean[] {
  const found: boolean[] = [];
  for (const { id, inputs } of steps)
    found[id] = inputs.length > 0 && inputs.every(({ step, port }) => port === "errors" || found[step]);
  return found;
}

export const namesOf = (schema: Schema): string[] => schema.map(({ name }) => name);

export function keeping(schema: Schema, names: Iterable<string>): Schema {
  const kept = new Set(names);
  return Object.freeze(schema.filter(({ name }) => kept.has(name)));
}
