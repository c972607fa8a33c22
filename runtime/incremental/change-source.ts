import type { ChangeMode } from "../../dsl/endpoints/incremental-spec.js";
import { RunError } from "../../dsl/errors.js";
import type { FileCommit } from "../commit/file-commit.js";
import { findColumn, matchColumn } from "../databases/column-matching.js";
import type { Database } from "../databases/database.js";
import type { RowSink } from "../databases/dialect.js";
import { NATIVE } from "../databases/language.js";
import { describeRelation, primaryKeyOf } from "../databases/relation.js";
import { Selection } from "../databases/selection.js";
import { streamRows } from "../databases/stream-rows.js";
import type { ExecutionContext } from "../execution/context.js";
import type {
  BeginContext,
  Delivery,
  EndpointFacts,
  Participant,
  ReadRequest,
  SourceConnector,
} from "../plan/connectors.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import { showValue } from "../values/problem.js";
import { type Capture, type OpenState, requireStatus, type Started } from "./capture.js";
import type { CapturedTable, Range, TakeChange } from "./change-log.js";
import { ChangeRows, splittingKeyChanges } from "./change-rows.js";
import { NetChanges } from "./net-changes.js";
import { type CaptureState, parseState, textOfState } from "./state-format.js";
import { stateChanged } from "./state-store.js";

interface ChangeSettings {
  /** The table's that were declared, and those that describe a change. */
  readonly own: readonly GuardedColumn[];
  readonly added: readonly GuardedColumn[];
  readonly mode: ChangeMode;
  readonly key: readonly string[] | undefined;
  /** The data flow's name, and the id of the run. */
  readonly reader: { readonly flow: string; readonly run: string };
}

/** Gives a sink its rows, and then the state that follows. */
type Reading = (sink: RowSink, signal: AbortSignal) => Promise<CaptureState>;

/** One table's rows or changes, as its state calls for. */
export class ChangeSource implements SourceConnector<Reading> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #database: Database;
  readonly #capture: Capture;
  readonly #settings: ChangeSettings;
  #table: CapturedTable;
  /** Places among the fetched columns. */
  #keyPlaces: readonly number[] = [];
  #flagged: readonly number[] = [];
  #readings: Reading[] = [];
  #next: CaptureState | undefined;

  constructor(database: Database, capture: Capture, table: CapturedTable, settings: ChangeSettings) {
    this.paths = capture.keeping.store.pathsOf(capture.stateNameOf(table.label));
    this.#database = database;
    this.#capture = capture;
    this.#settings = settings;
    this.#table = table;
    database.uses.add("read");
  }

  get mustBeDrained(): boolean {
    return this.#database.mustBeDrained;
  }

  async probe(): Promise<EndpointFacts> {
    const { own, mode } = this.#settings;
    await this.#capture.log.probe(async (connection) => {
      const relation = await describeRelation(connection, { table: this.#table.name, language: NATIVE });
      const columns = relation.columns ?? [];
      const keyNames = this.#settings.key ?? (await primaryKeyOf(connection, relation));
      if (keyNames === undefined || (keyNames.length === 0 && mode.startsWith("net"))) {
        const hint = "Name the columns that identify a row as key. If none do, give key: [], and no net mode.";
        throw new RunError({ code: "invalid_option", reason: `${relation.title} has no primary key.`, hint });
      }
      const declared = own.map((column) => matchColumn(column, columns, relation.title, "read"));
      const key = keyNames.map((name) => findColumn(name, columns, relation.title));
      const fetched = [...new Set([...declared, ...key])];
      this.#table = { ...this.#table, fetched };
      this.#keyPlaces = key.map((column) => fetched.indexOf(column));
      this.#flagged = mode === "netWithMask" ? declared.map((column) => fetched.indexOf(column)) : [];
      await this.#capture.log.check(connection, this.#table);
    });
    return { format: this.format };
  }

  async begin({ files, execution }: BeginContext): Promise<Participant | undefined> {
    const capture = this.#capture;
    const { saves, checkPlace } = capture.keeping;
    const open = await capture.open(this.#table);
    const { state } = open;
    if (saves && state.status !== "taken") checkPlace();
    const starting =
      state.status === "reset"
        ? this.#initialLoad(state, saves)
        : this.#range(requireStatus(this.#table, state, "ready", "taken"), execution);
    const reading = await capture.unlessOvertaken(open, starting);
    this.#readings = [(sink, signal) => capture.unlessOvertaken(open, reading(sink, signal))];
    if (!saves) return undefined;
    return state.status === "taken"
      ? this.#noteReading(open, files)
      : capture.save(open, files, () => this.#next as CaptureState);
  }

  partitions(): Reading[] {
    return this.#readings;
  }

  read(reading: Reading, request: ReadRequest): AsyncIterable<Delivery> {
    const { own, added } = this.#settings;
    const columns = [...this.#table.fetched, ...added.map(({ name, type }) => ({ name, type, native: "" }))];
    const selection = new Selection(
      { title: "The changes", columns, from: undefined },
      [...own, ...added],
      this.#database.dialect,
      [],
    );
    return streamRows(
      request,
      async (sink, signal) => {
        sink.columns(columns);
        this.#next = await reading(sink, signal);
      },
      () =>
        selection.readersOf(selection.usedBy(request.layout.fields), columns, { isReference: false, isSelected: true }),
    );
  }

  /** @param saves If not, nothing is set up on the server. */
  async #initialLoad(state: CaptureState, saves: boolean): Promise<Reading> {
    const { log } = this.#capture;
    const start = saves ? await log.start(this.#table) : { position: await log.end() };
    return async (sink, signal) => {
      const rows = new ChangeRows(sink, this.#settings.mode, this.#flagged, false);
      const inserts: RowSink = {
        columns() {},
        row: (cells) => rows.take({ operation: "insert", position: start.position, time: rows.time, cells }),
      };
      const overlap = await log.readAll(this.#table, (time) => (rows.time = time), inserts, signal);
      return { ...state, status: "ready", ...start, time: rows.time, ...overlap };
    };
  }

  async #range(state: Started, execution: ExecutionContext): Promise<Reading> {
    const { mode } = this.#settings;
    const { log } = this.#capture;
    await log.requireWhole(this.#table, state);
    const end = await this.#capture.endOf(state);
    const overlaps = state.overlapEnd !== undefined && state.snapshot === undefined;
    return async (sink, signal) => {
      const rows = new ChangeRows(sink, mode, this.#flagged, overlaps || state.isRepeat === true, state.time);
      const range = { table: this.#table, state, end, needsMask: mode === "netWithMask", signal };
      if (end === state.position) return state;
      if (mode.startsWith("net")) await this.#readNet(range, overlaps, execution, rows.take);
      else await log.read(range, splittingKeyChanges(this.#keyPlaces, rows.take));
      return this.#capture.advanced(state, end, rows.time || undefined);
    };
  }

  async #readNet(range: Range, overlaps: boolean, execution: ExecutionContext, take: TakeChange): Promise<void> {
    const { log } = this.#capture;
    const isServers = !overlaps && this.#settings.key === undefined && (await log.canNet?.(range.table));
    if (isServers) return log.readNet?.(range, take);
    const net = new NetChanges(execution, this.#keyPlaces, overlaps);
    await log.read(
      range,
      splittingKeyChanges(this.#keyPlaces, (change) => net.add(change)),
    );
    await net.drain(take);
  }

  /** A range that has been taken stays where it is, and only learns who has read it. */
  #noteReading({ name, state }: OpenState, files: FileCommit): Promise<Participant> {
    const { flow, run } = this.#settings.reader;
    if (state.readBy && Object.hasOwn(state.readBy, flow) && state.readBy[flow] !== run) {
      const reason = `An earlier run of this flow has read the range that is taken of ${showValue(this.#table.label)}.`;
      throw new RunError({
        code: "wrong_state",
        reason,
        hint: "Run markProcessed() to move on, or takeRange() to read it again.",
      });
    }
    function next(text = ""): string {
      const current = parseState<CaptureState>(text, name);
      if (current.position !== state.position || current.end !== state.end) throw stateChanged(name);
      return textOfState({ ...current, readBy: { ...current.readBy, [flow]: run } });
    }
    return this.#capture.keeping.store.save({ name, next, isNote: true, files });
  }
}
