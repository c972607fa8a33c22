import type { Columns } from "../columns/columns.js";
import type { Setting, WithRefs } from "../workflow/ref.js";
import { columnsAndOptions, type Destination, Endpoint } from "./endpoint.js";
import type { JsonLinesOptions } from "./json-lines-spec.js";

/**
 * A file with one JSON object a line. With columns it can be read (the path may be a glob or a URL) or written;
 * without, only written. Numbers keep all their digits.
 * @example jsonLines("events.jsonl", { id: t.bigint(), at: t.timestamp() })
 * @example jsonLines("out/events.jsonl.gz", { append: true })
 */
export function jsonLines(path: Setting<string>, options?: WithRefs<JsonLinesOptions>): Destination;
export function jsonLines<const C extends Columns>(
  path: Setting<string>,
  columns: C,
  options?: WithRefs<JsonLinesOptions>,
): Endpoint<C, "source" | "destination">;
export function jsonLines(path: Setting<string>, second?: object, options?: object): Endpoint {
  return new Endpoint({ kind: "jsonLines", path, ...columnsAndOptions<never>(second, options) });
}
