// Makes the sources that keep a state. It is loaded only for a flow that has any.

import { hash } from "node:crypto";
import { resolve } from "node:path";
import { type Graph, onErrorPaths } from "../../compiler/graph/graph.js";
import { isByKey } from "../../dsl/endpoints/database-options.js";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { CaptureSpec, ChangesSpec, StateSpec, WatermarkSpec } from "../../dsl/endpoints/incremental-spec.js";
import { CompileError } from "../../dsl/errors.js";
import { textOfCell } from "../../runtime/databases/cells.js";
import type { Database } from "../../runtime/databases/database.js";
import type { Origin } from "../../runtime/databases/relation.js";
import { render } from "../../runtime/databases/statement.js";
import { partsOfName } from "../../runtime/databases/table-name.js";
import { Capture } from "../../runtime/incremental/capture.js";
import type { ChangeLog } from "../../runtime/incremental/change-log.js";
import { ChangeSource } from "../../runtime/incremental/change-source.js";
import { type Control, ControlSource } from "../../runtime/incremental/control-source.js";
import { PostgresLog } from "../../runtime/incremental/postgres/postgres-log.js";
import { MOST_REMEMBERED } from "../../runtime/incremental/remembered-rows.js";
import { SqlServerLog } from "../../runtime/incremental/sql-server/sql-server-log.js";
import { StateFolder } from "../../runtime/incremental/state-folder.js";
import type { Keeping } from "../../runtime/incremental/state-store.js";
import { LONGEST_NAME, STATE_TABLE, StateTable } from "../../runtime/incremental/state-table.js";
import { WatermarkSource } from "../../runtime/incremental/watermark-source.js";
import { wholeNumberOf } from "../../runtime/operators/settings.js";
import type { SourceConnector } from "../../runtime/plan/connectors.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import { codecOf } from "../../runtime/values/codecs.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { showValue } from "../../runtime/values/problem.js";
import { isInMemory } from "../../runtime/workflow/memories.js";
import type { DatabaseSet } from "../../runtime/workflow/services.js";
import { pathOfEndpoint } from "../../runtime/workflow/targets.js";
import type { Surroundings } from "./connector-settings.js";
import { flagOf } from "./options.js";

const DEFAULT_LOOKBACK = 10_000;

interface Databases extends DatabaseSet {
  originOf(spec: WatermarkSpec["origin"]): Origin;
}

const namesOf = (key: string | readonly string[] | undefined) => (key === undefined ? undefined : [key].flat());

const goesByKey = (spec: EndpointSpec) =>
  spec.kind === "table" && (spec.dimension !== undefined || isByKey(spec.options.mode ?? "append"));

/** A query goes by a hash of its words and values. */
function labelOf(origin: Origin, { dialect }: Database): string {
  if ("table" in origin) return origin.table.join(".");
  const { text, parameters } = render(origin.statement, dialect);
  const values = parameters.map(({ type, value }) => (value === null ? null : codecOf(type).format(value)));
  return `the query ${hash("sha256", JSON.stringify([text.trim().split(/\s+/), values])).slice(0, 12)}`;
}

/** Those of one data flow. */
export class IncrementalSources {
  readonly #databases: Databases;
  readonly #surroundings: Surroundings;
  readonly #flowName: string;
  /** All but those that take only rejects. */
  readonly #destinations: readonly EndpointSpec[];
  readonly #isIdempotent: boolean;
  readonly #isOnlyLooking: boolean;
  readonly #captures = new Map<CaptureSpec, Capture>();
  readonly #names = new Set<string>();

  constructor(databases: Databases, surroundings: Surroundings, graph: Graph) {
    const { name, steps, isDry = false } = graph;
    this.#databases = databases;
    this.#surroundings = surroundings;
    this.#flowName = name;
    const takesRejects = onErrorPaths(graph);
    this.#destinations = steps.flatMap(({ id, declared: { node } }) =>
      node.kind === "destination" && !takesRejects[id] ? node.endpoint.spec : [],
    );
    this.#isIdempotent = this.#destinations.length > 0 ? this.#destinations.every(goesByKey) : isDry;
    this.#isOnlyLooking = isDry || steps.some(({ behavior }) => behavior.endpoint?.kind === "array");
  }

  sourceOf(
    spec: WatermarkSpec | ChangesSpec,
    database: Database,
    columns: readonly GuardedColumn[],
    mustNotWrite: boolean,
  ): Promise<SourceConnector> {
    return spec.kind === "watermark"
      ? this.#watermark(spec, database, columns, mustNotWrite)
      : this.#changes(spec, database, columns);
  }

  async #watermark(
    { origin, state, options }: WatermarkSpec,
    database: Database,
    columns: readonly GuardedColumn[],
    mustNotWrite: boolean,
  ) {
    const { parameters } = this.#surroundings;
    const keeping = await this.#keepingOf(state);
    const from = parameters.resolve(options.from) ?? undefined;
    const lookback = parameters.resolve(options.lookback) ?? DEFAULT_LOOKBACK;
    const place = this.#databases.originOf(origin);
    this.#claim(keeping.name);
    return new WatermarkSource(database, {
      origin: place,
      columns,
      column: options.column,
      key: namesOf(options.key),
      from: from === undefined ? undefined : textOfCell(from as string),
      lookback: wholeNumberOf({ lookback }, "lookback", 1, MOST_REMEMBERED),
      isIdempotent: this.#isIdempotent,
      source: `${options.column} of ${labelOf(place, database)}${database.name && ` in ${database.name}`}`,
      isSameSource: flagOf("sameSource", parameters.resolve(options.sameSource) ?? false),
      keeping,
      mustNotWrite,
    });
  }

  async #changes(spec: ChangesSpec, database: Database, columns: readonly GuardedColumn[]) {
    const { name: table, ownColumns, options, control } = spec;
    let capture = this.#captures.get(spec.capture);
    if (capture === undefined) {
      const keeping = await this.#keepingOf(spec.state);
      capture = new Capture(this.#logOf(spec, database, keeping.name), keeping, spec.capture.tables);
      this.#captures.set(spec.capture, capture);
    }
    this.#claim(capture.stateNameOf(table));
    const parts = partsOfName(table);
    // The login's own schema may be another than that of the capture instance.
    const name = parts.length === 1 && spec.database.dialect !== "postgres" ? ["dbo", ...parts] : parts;
    const captured = { label: table, name, fetched: [] };
    if (control !== undefined) {
      const given = control.does === "markStart" ? control.position : undefined;
      const position = given === undefined ? undefined : this.#text("position", given);
      return new ControlSource(capture, captured, { ...control, position } as Control);
    }
    return new ChangeSource(database, capture, captured, {
      own: columns.slice(0, ownColumns),
      added: columns.slice(ownColumns),
      mode: options.mode,
      key: namesOf(options.key),
      reader: { flow: this.#flowName, run: this.#surroundings.parameters.inputs.execution.id },
    });
  }

  #logOf({ capture, database: { dialect } }: ChangesSpec, database: Database, name: string): ChangeLog {
    if (dialect !== "postgres") {
      if (database.dialect.name !== "SQL Server") {
        const reason = `A capture on a connection() reads SQL Server's change tables, and this one leads to ${database.dialect.name}.`;
        throw new CompileError({
          code: "invalid_endpoint",
          reason,
          hint: "Capture from postgres(), or use watermark().",
        });
      }
      const instances = Object.entries(capture.instances ?? {}).map(([table, given]) => [
        table,
        this.#text("instances", given),
      ]);
      return new SqlServerLog(database, Object.fromEntries(instances));
    }
    const usual = `rowfuse_${name.toLowerCase().replace(/\W/g, "_")}`;
    const slot = this.#text("slot", capture.slot ?? usual);
    if (!/^[a-z\d_]{1,63}$/.test(slot))
      throw invalidOption("slot", slot, "Give up to 63 small letters, digits and underscores.");
    const create = flagOf("create", this.#surroundings.parameters.resolve(capture.create) ?? false);
    return new PostgresLog(database, {
      slot,
      publication: this.#text("publication", capture.publication ?? usual),
      create,
    });
  }

  async #keepingOf(state: StateSpec): Promise<Keeping> {
    const database = state.database && (await this.#databases.of(state.database));
    const name = this.#text("name", state.name);
    return {
      name,
      store: database
        ? new StateTable(database)
        : new StateFolder(resolve(this.#surroundings.folder, this.#text("state", state.folder))),
      saves: !this.#isOnlyLooking,
      checkPlace: () => this.#checkPlace(name, database),
    };
  }

  /** A state that committed apart from its rows would double or lose them at a kill. */
  #checkPlace(name: string, database: Database | undefined): void {
    const loaded = [...this.#databases.all.values()].filter(({ loaded }) =>
      loaded.some(({ table }) => table.join() !== STATE_TABLE),
    );
    const refuse = (complaint: string, hint: string): never => {
      throw new CompileError({ code: "misplaced_state", reason: `The state ${showValue(name)} ${complaint}.`, hint });
    };
    const elsewhere = "is not where the rows go, so the two could not commit as one";
    if (loaded.length > 0 && !loaded.includes(database as Database))
      refuse(elsewhere, "Give the database that the flow loads as its state.");
    if (loaded.length > 0) return;
    if (database && this.#destinations.some((spec) => pathOfEndpoint(spec) !== undefined))
      refuse(elsewhere, "Give a folder as its state.");
    if (this.#destinations.some(isInMemory) && database?.shared === undefined) {
      const hint =
        "Load them in this flow, or put it and the tasks that use them .inTransaction(), with the state in their database.";
      refuse("would move while its rows are only in memory", hint);
    }
  }

  #claim(name: string): void {
    if (name.length > LONGEST_NAME) throw invalidOption("name", name, `Give at most ${LONGEST_NAME} characters.`);
    if (this.#names.size < this.#names.add(name).size) return;
    const reason = `Another source of this flow has the state ${showValue(name)}.`;
    throw new CompileError({
      code: "shared_state",
      reason,
      hint: "Call source() once and use that flow twice, or give each a name of its own.",
    });
  }

  #text(option: string, setting: unknown): string {
    const value = this.#surroundings.parameters.resolve(setting);
    if (typeof value === "string" && value !== "" && !value.includes("\0") && value.isWellFormed()) return value;
    throw invalidOption(option, value, "Give text, or a Ref to text.");
  }
}
