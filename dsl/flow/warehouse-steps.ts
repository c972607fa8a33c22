import type { DimensionOptions } from "../endpoints/dimension-options.js";
import type { Source } from "../endpoints/endpoint.js";
import type { Collation } from "../steps/collation.js";
import type { ReferenceRow } from "../steps/lookup-types.js";
import type { Naming } from "../steps/naming.js";
import type { SplitOptions } from "../steps/split-types.js";
import type { Flow } from "./flow.js";
import type { ColumnName } from "./row-types.js";
import type { ErrorOutput, ErrorRow, FailOrRedirect } from "./side-outputs.js";

interface DimensionRouterOptions<Name> extends DimensionOptions<Name>, Naming {
  /** How keys and attributes of text are compared. */
  readonly collation?: Collation;
  /** The same for keys alone. */
  readonly keyCollation?: Collation;
}

type Outputs<Name extends PropertyKey, Row, Using> = { readonly [Output in Name]: Flow<Row, Using> };

/** The steps that sort rows by what they mean to a warehouse. */
export interface WarehouseSteps<Row, Using> {
  /**
   * Compares each row with its member of a dimension, and routes it to `new` or `unchanged`, or to `fixed`, `type1`,
   * `type2` or `inferred` where there is an option of that name. It writes nothing.
   * @example const routed = source(customers).slowlyChangingDimension(dimension, { key: "customer_id", type2: "city", current: "is_current" });
   */
  slowlyChangingDimension<
    Dimension extends Source<unknown> | Flow<unknown>,
    const Options extends DimensionRouterOptions<ColumnName<ReferenceRow<Dimension>>>,
  >(
    dimension: Dimension,
    options: Options & { readonly [Name in Exclude<keyof Options, keyof DimensionRouterOptions<never>>]: never },
  ): Outputs<"new" | "unchanged" | (keyof Options & ("fixed" | "type1" | "type2" | "inferred")), Row, Using>;

  /**
   * Routes captured changes by their `change_operation`. `"before"` and `"merge"` count as updates.
   * @example const { inserts, updates, deletes } = source(capture.changes("orders", columns)).splitChanges();
   */
  splitChanges<Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail">(
    this: { readonly "~row": { readonly change_operation: string | null } },
    options?: SplitOptions<Row, Using, Mode>,
  ): Outputs<"inserts" | "updates" | "deletes", Row, Using> & ErrorOutput<Mode, ErrorRow<Row>, Using>;
}
