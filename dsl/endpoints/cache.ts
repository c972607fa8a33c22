import type { Columns, RowOf } from "../columns/columns.js";
import { misuse } from "../errors.js";
import type { ColumnName } from "../flow/row-types.js";
import type { Cache, CacheOptions } from "../steps/cache-types.js";
import type { GivenOptions, Link } from "../steps/nodes.js";
import type { Setting } from "../workflow/ref.js";
import { type CacheSpec, Endpoint } from "./endpoint.js";

export interface StoredCacheOptions<Key> extends CacheOptions<Key> {
  /** Where its rows are kept. Without a file they stay in this process's memory, for as long as the cache is reachable. */
  readonly file?: Setting<string>;
}

export class StoredCache extends Endpoint {
  /** The options of the step that indexes it, and that step once a lookup has asked for it. */
  readonly key: GivenOptions;
  table: Link | undefined;

  constructor(spec: CacheSpec, key: GivenOptions) {
    super(spec);
    this.key = key;
  }
}

/**
 * A cache that outlasts a run. One data flow fills it with `.to(cache)`, and later ones look rows up in it.
 * @example const customers = cache({ id: t.int(), name: t.string() }, { on: "id", file: "customers.cache" });
 */
export function cache<const C extends Columns, Key extends ColumnName<RowOf<C>>>(
  columns: C,
  options: StoredCacheOptions<Key>,
): Endpoint<C, "source" | "destination"> & Cache<RowOf<C>, Key> {
  if (options?.on === undefined) throw misuse(cache, "A cache needs its key.", 'Write cache(columns, { on: "id" }).');
  const { file, ...key } = options;
  return new StoredCache({ kind: "cache", path: file, memory: {}, columns }, key) as never;
}
