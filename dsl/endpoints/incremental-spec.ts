// The sources that go on from where their last run ended.
import type { Columns } from "../columns/columns.js";
import type { Setting } from "../workflow/ref.js";
import type { DatabaseSpec, QuerySpec, TableSpec } from "./database-spec.js";
import type { OneOrMore } from "./dimension-options.js";

/** Where a source keeps how far it has read, and under what name. */
export interface StateSpec {
  readonly name: Setting<string>;
  readonly database?: DatabaseSpec;
  readonly folder?: Setting<string>;
}

export interface WatermarkSpec {
  readonly kind: "watermark";
  readonly database: DatabaseSpec;
  readonly state: StateSpec;
  readonly origin: TableSpec | QuerySpec;
  readonly columns: Columns;
  readonly options: {
    readonly column: string;
    readonly key?: OneOrMore<string>;
    readonly from?: unknown;
    readonly lookback?: Setting<number>;
    readonly sameSource?: Setting<boolean>;
  };
}

export interface CaptureSettings {
  /** Lets a PostgreSQL capture make its publication, and give its tables `replica identity full`. */
  readonly create?: Setting<boolean>;
  /** In PostgreSQL. The default for both is `rowfuse_` and the capture's name. */
  readonly slot?: Setting<string>;
  readonly publication?: Setting<string>;
  /** In SQL Server: the capture instance of each table whose is not `schema_table`. */
  readonly instances?: Readonly<Record<string, Setting<string>>>;
}

export interface CaptureSpec extends CaptureSettings {
  readonly tables: readonly string[];
}

export const CHANGE_MODES = ["all", "allWithOldValues", "net", "netWithMask", "netWithMerge"] as const;

export type ChangeMode = (typeof CHANGE_MODES)[number];

export type CaptureControl =
  | { readonly does: "markInitialLoadStart" | "markInitialLoadEnd" | "takeRange" | "markProcessed" }
  | { readonly does: "markStart"; readonly position?: Setting<string> }
  | { readonly does: "reset"; readonly isWhole: boolean };

export interface ChangesSpec {
  readonly kind: "changes";
  readonly database: DatabaseSpec;
  readonly state: StateSpec;
  readonly capture: CaptureSpec;
  readonly name: string;
  /** The table's that were declared, and then those that describe a change. */
  readonly columns: Columns;
  readonly ownColumns: number;
  readonly options: { readonly mode: ChangeMode; readonly key?: OneOrMore<string> };
  /** Set if it gives no rows, and only moves the table's state. */
  readonly control?: CaptureControl;
}
