// Makes the connectors of the steps that use databases. It is loaded only for a flow that has any.

import type { DatabaseUse, Graph, Step } from "../../compiler/graph/graph.js";
import type { DatabaseSpec, QuerySpec, TableSpec } from "../../dsl/endpoints/database-spec.js";
import type { Sql } from "../../dsl/endpoints/sql.js";
import { commandTask } from "../../runtime/databases/command.js";
import type { ConnectionSettings } from "../../runtime/databases/connection-settings.js";
import { Database } from "../../runtime/databases/database.js";
import { DatabaseSource } from "../../runtime/databases/database-source.js";
import { DRIVERS } from "../../runtime/databases/drivers.js";
import type { LoadSettings } from "../../runtime/databases/load-plan.js";
import { type Settled, settle } from "../../runtime/databases/managed-connection.js";
import type { Origin } from "../../runtime/databases/relation.js";
import type { RetainedSessions } from "../../runtime/databases/retained-sessions.js";
import { resolved } from "../../runtime/databases/statement.js";
import { TableDestination } from "../../runtime/databases/table-destination.js";
import { partsOfName } from "../../runtime/databases/table-name.js";
import { languageOf } from "../../runtime/databases/transact/transact.js";
import type { RowTask } from "../../runtime/operators/operator.js";
import type { DestinationConnector, SourceConnector } from "../../runtime/plan/connectors.js";
import type { StepId } from "../../runtime/plan/plan.js";
import { invalidConnection } from "../../runtime/values/invalid-connection.js";
import type { Surroundings } from "./connector-settings.js";
import type { IncrementalSources } from "./incremental-sources.js";
import { flagOf, refuseUnknownOptions } from "./options.js";

interface Connectors {
  readonly sources: Map<StepId, SourceConnector>;
  readonly destinations: Map<StepId, DestinationConnector>;
  readonly commands: Map<StepId, RowTask>;
}

/** A task's databases. Steps whose settings come to the same share one. */
export class Databases {
  readonly all = new Map<string, Database>();
  readonly #surroundings: Surroundings;
  readonly #shared: Map<string, Database> | undefined;
  readonly #retained: RetainedSessions | undefined;
  #incremental: IncrementalSources | undefined;

  /**
   * @param shared Those of the transaction that the task is in.
   * @param retained Those of its workflow's run.
   */
  constructor(surroundings: Surroundings, shared?: Map<string, Database>, retained?: RetainedSessions) {
    this.#shared = shared;
    this.#retained = retained;
    this.#surroundings = surroundings;
  }

  async bind(
    { id, name, location, behavior }: Step,
    graph: Graph,
    { sources, destinations, commands }: Connectors,
  ): Promise<void> {
    const use = behavior.database as DatabaseUse;
    const database = await this.of(use.spec);
    const mustNotWrite = graph.isDry === true && !graph.allowed?.includes(name);
    if (use.does === "command") {
      commands.set(
        id,
        commandTask(database, { ...use, language: languageOf(use.spec), statement: this.#resolved(use.statement) }),
      );
    } else if (use.does === "load") {
      const { columns, redirects, hasOperations, dimension } = use;
      const options = this.#loadOptions(behavior.endpoint as TableSpec, database);
      const settings = { ...options, columns, redirects, hasOperations, dimension };
      destinations.set(id, new TableDestination(database, settings, { name, location }));
    } else if (behavior.endpoint && "state" in behavior.endpoint) {
      this.#incremental ??= new (await import("./incremental-sources.js")).IncrementalSources(
        this,
        this.#surroundings,
        graph,
      );
      sources.set(id, await this.#incremental.sourceOf(behavior.endpoint, database, use.columns, mustNotWrite));
    } else {
      const { columns, reference } = use;
      const settings = {
        origin: this.originOf(behavior.endpoint as TableSpec | QuerySpec),
        columns,
        mustNotWrite,
        needsStatistics: graph.steps.some((step) => step.behavior.caching !== undefined),
        reference: reference && { ...reference, query: reference.query && this.#resolved(reference.query) },
      };
      sources.set(id, new DatabaseSource(database, settings));
    }
  }

  async of(spec: DatabaseSpec): Promise<Database> {
    const { dialect, settings } = this.settled(spec);
    const own = await DRIVERS[dialect](settings, this.#surroundings.folder);
    const managed = spec.dialect === "connection" ? spec.settings() : undefined;
    const driver = (managed?.retain && this.#retained?.driverOf(managed.name, own)) || own;
    return Database.among(this.all, driver, this.#shared);
  }

  settled(spec: DatabaseSpec): Settled {
    const { parameters } = this.#surroundings;
    if (spec.dialect === "connection") {
      const settled = settle(spec.settings(), (setting) => parameters.resolve(setting));
      // Without its scheme, a file's path is still the parameter's value.
      if (parameters.resolve(spec.settings().repointedTo)) parameters.inputs.secrets.add(settled.settings.connection);
      return settled;
    }
    const { dialect, settings } = spec;
    refuseUnknownOptions(settings(), [
      "connection",
      "user",
      "password",
      ...(dialect === "sqlServer" ? ["accessToken"] : []),
    ]);
    const values = Object.entries(settings()).map(([name, setting]) => {
      const value = parameters.resolve(setting) ?? undefined;
      if (
        typeof value === "string"
          ? !value.includes("\0") && (value !== "" || name === "password")
          : value === undefined && name !== "connection"
      )
        return [name, value];
      throw invalidConnection(`The database's ${name} is empty, or is not text.`);
    });
    return { dialect, settings: Object.fromEntries(values) as ConnectionSettings };
  }

  originOf(spec: Pick<TableSpec, "database" | "name"> | Pick<QuerySpec, "database" | "statement">): Origin {
    const language = languageOf(spec.database);
    return "name" in spec
      ? { table: this.#tableName(spec), language }
      : { statement: this.#resolved(spec.statement), language };
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.all.values(), (database) => database.close()));
  }

  #loadOptions(spec: TableSpec, { dialect }: Database): Omit<LoadSettings, "columns" | "redirects" | "hasOperations"> {
    const { options } = spec;
    const given = (name: keyof typeof options) => this.#surroundings.parameters.resolve(options[name]) ?? undefined;
    const flag = (name: keyof typeof options, otherwise: boolean) => flagOf(name, given(name) ?? otherwise);
    const language = languageOf(spec.database);
    // These tune SQL Server's bulk load, and a connection() that leads elsewhere has none.
    const passesOver = language.isTransact && !dialect.hasBulkFlags;
    return {
      table: this.#tableName(spec),
      language,
      rounds: flag("rounds", false),
      mode: spec.dimension ? "changes" : (options.mode ?? "append"),
      create: flag("create", false),
      keepIdentity: given("keepIdentity") === undefined ? undefined : flag("keepIdentity", false),
      keepNulls: flag("keepNulls", true),
      checkConstraints: flag("checkConstraints", true) || passesOver,
      fireTriggers: flag("fireTriggers", true) || passesOver,
      tableLock: flag("tableLock", false),
    };
  }

  #tableName({ name }: Pick<TableSpec, "name">): string[] {
    const { parameters } = this.#surroundings;
    return partsOfName(Array.isArray(name) ? name.map((part) => parameters.resolve(part)) : parameters.resolve(name));
  }

  #resolved(statement: Sql): Sql {
    return resolved(statement, (setting) => this.#surroundings.parameters.resolve(setting));
  }
}
