import type { RowOf } from "../columns/columns.js";
import { misuse } from "../errors.js";
import type { ColumnName } from "../flow/row-types.js";
import type { DimensionLoadOptions } from "./dimension-options.js";
import { type Destination, Endpoint } from "./endpoint.js";

/**
 * A table that is loaded as a slowly changing dimension. Only what has changed is written, in a few statements.
 * @example
 * const history = { key: "customer_id", type1: "email", type2: "city", current: "is_current" } as const;
 * source(customers).to(slowlyChangingDimension(dw.table("dim_customer"), history));
 */
export function slowlyChangingDimension<C>(
  table: Destination<C>,
  options: DimensionLoadOptions<undefined extends C ? string : NoInfer<ColumnName<RowOf<C>>>>,
): Destination {
  if (table instanceof Endpoint && table.spec.kind === "table" && typeof options === "object" && options !== null)
    return new Endpoint({ ...table.spec, dimension: Object.freeze({ ...(options as DimensionLoadOptions) }) });
  const example = 'Write slowlyChangingDimension(dw.table("dim_customer"), { key: "id", type1: "email" }).';
  throw misuse(slowlyChangingDimension, "slowlyChangingDimension() takes a table, then its options.", example);
}
