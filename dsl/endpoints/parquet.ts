import type { Columns } from "../columns/columns.js";
import type { Setting, WithRefs } from "../workflow/ref.js";
import { columnsAndOptions, type Destination, Endpoint } from "./endpoint.js";
import type { ParquetOptions } from "./parquet-spec.js";

/**
 * A Parquet file. With columns it can be read (the path may be a glob) or written; without, only written.
 * @example parquet("lake/*.parquet", { id: t.bigint(), total: t.decimal(38, 10) })
 * @example parquet("out/orders.parquet", { timeUnit: "nanos" })
 */
export function parquet(path: Setting<string>, options?: WithRefs<ParquetOptions>): Destination;
export function parquet<const C extends Columns>(
  path: Setting<string>,
  columns: C,
  options?: WithRefs<ParquetOptions>,
): Endpoint<C, "source" | "destination">;
export function parquet(path: Setting<string>, second?: object, options?: object): Endpoint {
  return new Endpoint({ kind: "parquet", path, ...columnsAndOptions<never>(second, options) });
}
