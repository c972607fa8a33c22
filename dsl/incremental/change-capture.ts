import { CallSite } from "../call-site.js";
import type { AsObject, Columns, Flat } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import { t } from "../columns/t.js";
import { didYouMean } from "../did-you-mean.js";
import {
  CHANGE_OPERATION,
  CHANGE_POSITION,
  CHANGE_REPROCESSING,
  CHANGE_TIME,
  type ChangeOperation,
  changedFlagOf,
} from "../endpoints/change-columns.js";
import { Database } from "../endpoints/database.js";
import type { OneOrMore } from "../endpoints/dimension-options.js";
import { Endpoint, type Source } from "../endpoints/endpoint.js";
import {
  type CaptureControl,
  type CaptureSettings,
  CHANGE_MODES,
  type ChangeMode,
  type ChangesSpec,
} from "../endpoints/incremental-spec.js";
import { misuse } from "../errors.js";
import { DataFlow } from "../flow/data-flow.js";
import { FlowBuilder } from "../flow/flow-builder.js";
import { describeValue } from "../values/describe-value.js";
import type { OffsetDateTime } from "../values/offset-date-time.js";
import type { PlainDateTime } from "../values/plain-date-time.js";
import { type Builder, checkName, checkOptions } from "../workflow/arguments.js";
import type { Setting } from "../workflow/ref.js";
import { type StateOptions, stateOf } from "./state.js";

interface CaptureOptions<Table = string> extends StateOptions, CaptureSettings {
  /** The tables that it follows. */
  readonly tables: OneOrMore<Table>;
}

interface ChangesOptions<Mode> {
  /** The default is `"all"`. The net modes give one row for each key. */
  readonly mode?: Mode;
  /** The columns that identify a row, if not the primary key. An update of one is a delete and an insert. */
  readonly key?: OneOrMore<string>;
}

type WithChange<C, Mode, Time> = Flat<
  AsObject<C> & {
    change_operation: DeclaredType<ChangeOperation, undefined>;
    change_position: DeclaredType<string, undefined>;
    change_time: DeclaredType<Time, undefined>;
    change_reprocessing: DeclaredType<boolean, undefined>;
  } & (Mode extends "netWithMask"
      ? { [Name in keyof AsObject<C> & string as `${Name}_changed`]: DeclaredType<boolean, undefined> }
      : unknown)
>;

/** The settings that are the other dialect's. */
type Foreign<Dialect> = {
  readonly [Name in Dialect extends "postgres" ? "instances" : "create" | "slot" | "publication"]?: never;
};

type Common = Pick<ChangesSpec, "database" | "state" | "capture">;

/** The changes to some tables of one database, and the tasks that control how far they have been read. */
export class ChangeCapture<Table extends string = string, Time = PlainDateTime | OffsetDateTime> {
  readonly #common: Common;

  constructor(common: Common) {
    this.#common = common;
  }

  /**
   * A table's changes since the last run. The first run gives all its rows, as inserts.
   * @example source(capture.changes("orders", columns)).to(dw.table("orders", { mode: "changes", key: "id" }))
   */
  changes<const C extends Columns, Mode extends ChangeMode = "all">(
    table: Table,
    columns: C,
    options: ChangesOptions<Mode> = {},
  ): Source<WithChange<C, Mode, Time>> {
    checkOptions(this.changes, options, ["mode", "key"]);
    const { mode = "all", key }: ChangesOptions<ChangeMode> = options;
    if (!CHANGE_MODES.includes(mode))
      throw misuse(this.changes, `There is no mode ${describeValue(mode)}.`, `Use one of ${CHANGE_MODES.join(", ")}.`);
    const own = Array.isArray(columns) ? columns : Object.entries(columns ?? {});
    if (own.length === 0) throw misuse(this.changes, "changes() takes a table, then its columns.");
    const added = [
      [CHANGE_OPERATION, t.string(6)],
      [CHANGE_POSITION, t.string(22)],
      [CHANGE_TIME, this.#common.database.dialect === "postgres" ? t.timestampOffset() : t.timestamp()],
      [CHANGE_REPROCESSING, t.boolean()],
      ...(mode === "netWithMask" ? own.map((pair) => [changedFlagOf(pair[0]), t.boolean()]) : []),
    ].map(([name, type]) => [name, (type as DeclaredType).onError("fail")]);
    const spec = { columns: [...own, ...added], ownColumns: own.length, options: { mode, key } };
    return new Endpoint({ kind: "changes", ...this.#common, name: this.#listed(this.changes, table), ...spec });
  }

  /**
   * A task for before an initial load that your own flows do. Changes are captured from here on.
   * @example sequence("first load", [capture.markInitialLoadStart(), copyAll, capture.markInitialLoadEnd()])
   */
  markInitialLoadStart(): DataFlow {
    return this.#control(this.markInitialLoadStart, "mark initial load start", { does: "markInitialLoadStart" });
  }

  /**
   * A task for after that load. The changes that it may have seen have `change_reprocessing`.
   * @example capture.markInitialLoadEnd().after(copyAll)
   */
  markInitialLoadEnd(): DataFlow {
    return this.#control(this.markInitialLoadEnd, "mark initial load end", { does: "markInitialLoadEnd" });
  }

  /**
   * A task that starts capturing with no initial load: from now, or after a position in the log.
   * @example capture.markStart("0x0000002A000001F80003")
   */
  markStart(position?: Setting<string>): DataFlow {
    return this.#control(this.markStart, "mark start", { does: "markStart", position });
  }

  /**
   * A task that fixes one range of changes, which any number of flows then read, until `markProcessed`.
   * @example sequence("sync", [capture.takeRange(), loadCustomers, loadOrders, capture.markProcessed()])
   */
  takeRange(): DataFlow {
    return this.#control(this.takeRange, "take range", { does: "takeRange" });
  }

  /**
   * A task that moves on past the range that `takeRange` took.
   * @example capture.markProcessed().after([loadCustomers, loadOrders])
   */
  markProcessed(): DataFlow {
    return this.#control(this.markProcessed, "mark processed", { does: "markProcessed" });
  }

  /**
   * A task that forgets how far some tables, or all, have been read. For all, it also drops PostgreSQL's slot.
   * @example await run(capture.reset("orders"));
   */
  reset(...tables: readonly Table[]): DataFlow {
    const chosen = [...new Set(tables.map((table) => this.#listed(this.reset, table)))];
    const isWhole = chosen.length === 0;
    return this.#control(this.reset, "reset", { does: "reset", isWhole }, isWhole ? undefined : chosen);
  }

  /** As a data flow, it commits, joins a transaction and is resumed like any load. */
  #control(builder: Builder, name: string, control: CaptureControl, tables = this.#common.capture.tables): DataFlow {
    const site = new CallSite(builder);
    const empty = { columns: { [CHANGE_POSITION]: t.string() }, ownColumns: 0, options: { mode: "all" } } as const;
    const sinks = tables.map((table) => {
      const endpoint = new Endpoint({ kind: "changes", ...this.#common, name: table, ...empty, control });
      return FlowBuilder.source(endpoint, {}, site).named(`${name} of ${table}`).discard().link;
    });
    return new DataFlow({ kind: "dataFlow", name, site, sinks });
  }

  #listed(builder: Builder, table: string): string {
    const { tables } = this.#common.capture;
    if (tables.includes(table)) return table;
    const hint = didYouMean(String(table), tables, "List it among the capture's tables.");
    throw misuse(builder, `The capture has no table ${describeValue(table)}.`, hint);
  }
}

/**
 * Follows the changes to some tables, by SQL Server's change data capture or PostgreSQL's logical decoding.
 * @example const capture = changeCapture("shop", shop, { tables: ["customers", "orders"], state: dw });
 */
export function changeCapture<const Table extends string, Dialect extends "postgres" | "sqlServer" | "connection">(
  name: Setting<string>,
  database: Database<Dialect>,
  options: CaptureOptions<Table> & Foreign<NoInfer<Dialect>>,
): ChangeCapture<Table, Dialect extends "postgres" ? OffsetDateTime : PlainDateTime> {
  const dialect = database instanceof Database ? database.spec.dialect : undefined;
  if (dialect !== "postgres" && dialect !== "sqlServer" && dialect !== "connection") {
    const hint = "For any other, use watermark().";
    throw misuse(changeCapture, "changeCapture() takes a name, then a SQL Server or PostgreSQL database.", hint);
  }
  const own = dialect === "postgres" ? ["create", "slot", "publication"] : ["instances"];
  checkOptions(changeCapture, options, ["tables", "state", ...own]);
  const { tables: given, state: _, ...settings } = options as CaptureOptions;
  const tables = [...new Set([given ?? []].flat().map((table) => checkName(changeCapture, table)))];
  if (tables.length === 0) throw misuse(changeCapture, "The capture has no tables.", 'Write { tables: ["orders"] }.');
  checkOptions(changeCapture, settings.instances ?? {}, tables);
  const state = stateOf(changeCapture, name, options);
  return new ChangeCapture({ database: database.spec, state, capture: Object.freeze({ ...settings, tables }) });
}
