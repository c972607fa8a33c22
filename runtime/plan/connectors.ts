// What a source or a destination must do. A connector that deals in batches needs no compiler code.
import type { Schema } from "../../dsl/columns/column-type.js";
import type { StoredOrder } from "../../dsl/endpoints/raw-spec.js";
import type { Block } from "../batch/block.js";
import type { RecordLayout } from "../batch/record-layout.js";
import type { FileCommit } from "../commit/file-commit.js";
import type { InputFile } from "../connectors/input-files.js";
import type { ExecutionContext } from "../execution/context.js";
import type { Heap } from "../memory/heap.js";
import type { BatchStore } from "../spill/batch-store.js";
import type { Scalar } from "../values/codec.js";
import type { Problem } from "../values/problem.js";
import type { DatabaseColumn } from "./database-column.js";
import type { Failure } from "./failure.js";
import type { TextRules } from "./flat-file.js";
import type { SourceRules, SourceTable } from "./plan.js";

/** How a connector's rows cross into generated code. */
export type Format = { readonly kind: "batches" } | DelimitedFormat;

export interface DelimitedFormat {
  readonly kind: "delimited";
  readonly delimiter: number;
  /** For a source. */
  readonly reading?: TextRules;
  /** For a destination: whether its lines end with CRLF, and not LF. */
  readonly crlf?: boolean;
}

/** What the compiler may know about a source or a destination. */
export interface EndpointFacts {
  readonly format: Format;
  readonly bytes?: number;
  readonly files?: number;
  /** An estimate. */
  readonly rows?: number;
  /** The order that a source's rows are in, if it has recorded one and checks it while reading. */
  readonly order?: StoredOrder;
  /** For a source in a database. */
  readonly database?: DatabaseFacts;
  /** For a table that is loaded: the column that each of the destination's is sent to, if it is sent. */
  readonly stored?: readonly (DatabaseColumn | undefined)[];
  /** What `explain` says of it. */
  readonly notes?: readonly string[];
}

/** Columns go by their declared names. */
export interface DatabaseFacts {
  readonly dialect: string;
  /** An opaque statement, such as a procedure call, can only be run as it is. */
  readonly kind: "table" | "query" | "opaque";
  /** A column that is not declared is null. */
  readonly indexes: readonly {
    readonly columns: readonly (string | null)[];
    readonly isUnique: boolean;
    readonly isPrimary: boolean;
  }[];
  /** The columns in which the database finds every value that rowfuse takes for equal to a given one. */
  readonly searchable: readonly string[];
  /** Whether a `sqlCommand` may change it while the flow runs. */
  readonly isCommanded: boolean;
}

export type ScalarRows = readonly (readonly (Scalar | null)[])[];

/** Asks for the rows that have some keys. */
export interface SearchRequest {
  readonly key: readonly string[];
  readonly keys: ScalarRows;
  /** What to give of each row. */
  readonly fields: Schema;
}

export interface ReadContext {
  readonly heap: Heap;
  /** About how many bytes to deliver next. It can change between deliveries. */
  readonly chunkSize: number;
  /** Aborted once the rest of the rows are not wanted. */
  readonly signal: AbortSignal;
}

export interface ReadRequest extends ReadContext {
  readonly stepName: string;
  readonly rules: SourceRules;
  /** The batches to fill: those declared columns that something uses. */
  readonly layout: RecordLayout;
  /** For a source with several outputs: these take the place of `layout` and the rules' columns. */
  readonly tables?: readonly SourceTable[];
}

/** One chunk of an origin's rows. */
export interface Delivery {
  /** A block, or none, for each of the stage's outputs. */
  readonly blocks: readonly (Block | undefined)[];
  /** The file in which the rows' positions are lines. */
  readonly file?: string;
  /** How much of the origin's size this chunk stands for. */
  readonly bytes?: number;
  /** Rows that were read and are not data, such as blank lines. */
  readonly skipped?: number;
  /** A bad row, which comes after every row in the blocks. */
  readonly failure?: Failure;
}

export interface BeginContext {
  readonly files: FileCommit;
  readonly execution: ExecutionContext;
}

/** How to cut a large file into ranges that can be read apart. Each range that is surveyed ends with a line feed. */
export interface Ranges {
  /** Where a file's rows start, or undefined if it cannot be cut. */
  bodyOf(file: InputFile, context: ReadContext): Promise<{ start: number; firstLine: number } | undefined>;
  /**
   * Takes a row to start where the file's range does, and says where the last whole one in it ends, and how many lines
   * come before that. Undefined if that cannot be told.
   */
  survey(file: InputFile, context: ReadContext): Promise<{ end: number; lines: number } | undefined>;
}

export interface SourceConnector<Partition = unknown> {
  /** The absolute paths that it names, before any glob is expanded. */
  readonly paths: readonly string[];
  readonly format: Format;
  /** Set if reading it may change something, as a procedure may. */
  readonly mayHaveEffects?: boolean;
  /** Checks all that can be checked without reading rows. */
  probe(context: ReadContext): Promise<EndpointFacts>;
  /** For one that keeps a state. Called before any row moves, it gives what saves the next state with the flow. */
  begin?(context: BeginContext): Promise<Participant | undefined>;
  /** The parts to read, in order, as the probe found them. */
  partitions(): readonly Partition[];
  read(partition: Partition, request: ReadRequest): AsyncIterable<Delivery>;
  /** Set if its partitions are files, each of which any process can read by itself, with no probe. */
  readonly readsByFile?: boolean;
  /** For any other that reads files: the one that a partition comes from, which must not change meanwhile. */
  fileOf?(partition: Partition): InputFile | undefined;
  readonly ranges?: Ranges;
  /** For one in a database: which that is, as whom, and whether only this process sees it as it is. */
  readonly session?: { readonly database: string; readonly role?: string; readonly isPrivate: boolean };
  /** Whether it must be read to its end before any of its rows go on. */
  readonly mustBeDrained?: boolean;
  /** For a lookup that does not read it whole. It may give other rows as well. */
  search?(request: SearchRequest, onRow: (values: (Scalar | null)[]) => void): Promise<void>;
}

export interface WriteContext {
  readonly heap: Heap;
  readonly layout: RecordLayout;
  /** Files that are staged here are committed, or aborted, with the rest of the flow. */
  readonly files: FileCommit;
  /** For blocks that must wait. */
  newStore(): BatchStore;
  /** Tells the report how many rows had an outcome. */
  count(outcome: string, rows: number): void;
}

export interface Sieve {
  /** Set if it must see all the rows, in order, before it can sift any. */
  preview?(rows: ScalarRows): Promise<void>;
  /** Writes the rows that it can, and says why not the others, by their indexes. */
  sift(rows: ScalarRows): Promise<ReadonlyMap<number, Problem>>;
  /** Whether a row that was refused may pass once later rows are in, as one that refers to them would. */
  readonly mayPassLater: boolean;
}

/** Has a part in a flow's commit. */
export interface Participant {
  /** Does all that can still fail. */
  prepare?(): Promise<void>;
  commit?(): void | Promise<void>;
  /** Set if its commit can fail. Those that have the same one commit together, and the least rank goes first. */
  readonly transaction?: {
    readonly commitRank: number;
    /** What its commit makes final, in words. Undefined if that is left to a container. */
    readonly title: string | undefined;
  };
  abort?(): void | Promise<void>;
  /** Tidies up once all is committed. It may fail without a word. */
  afterCommit?(): Promise<void>;
}

export interface DestinationWriter extends Participant {
  /** Called in row order, perhaps before earlier calls have settled. The block is valid until this one has. */
  write(block: Block): void | Promise<void>;
  /**
   * In place of `write`, where the destination itself may reject rows. It calls `work` once, when its turn comes. What
   * it returns says that the turn may come now, and settles when the work is done.
   */
  sifting?(work: (sieve: Sieve) => Promise<void>): () => Promise<void>;
  /** In place of both, for a file whose format has no room for some values, when those rows are to be rejects. */
  readonly vetting?: {
    /** Throws a Problem for a row that cannot be written. */
    check(values: readonly (Scalar | null)[]): void;
    write(records: Block): void | Promise<void>;
  };
}

export interface DestinationConnector {
  readonly paths: readonly string[];
  readonly format: Format;
  /** Destinations can share a file if each writes another part of it, such as a sheet. */
  readonly part?: string;
  /** Checks all that can be checked without writing. */
  probe?(isRun: boolean): Promise<EndpointFacts>;
  open(context: WriteContext): Promise<DestinationWriter>;
}
