import type { Columns } from "../columns/columns.js";
import type { Setting, WithRefs } from "../workflow/ref.js";
import { columnsAndOptions, type Destination, Endpoint } from "./endpoint.js";
import type { RawOptions } from "./raw-spec.js";

/**
 * A file in rowfuse's own format, which keeps rows exactly, with their types and order, and is the fastest to read.
 * With columns it can be read (the path may be a glob) or written; without, only written.
 * @example raw("stage/orders.raw", { id: t.int(), total: t.decimal(10, 2) })
 * @example raw("stage/orders.raw", { mode: "append" })
 */
export function raw(path: Setting<string>, options?: WithRefs<RawOptions>): Destination;
export function raw<const C extends Columns>(
  path: Setting<string>,
  columns: C,
  options?: WithRefs<RawOptions>,
): Endpoint<C, "source" | "destination">;
export function raw(path: Setting<string>, second?: object, options?: object): Endpoint {
  return new Endpoint({ kind: "raw", path, ...columnsAndOptions<never>(second, options) });
}
