import type { Schema } from "../../dsl/columns/column-type.js";
import type { GivenOptions, NodeOf } from "../../dsl/steps/nodes.js";
import type { Assembly, Streams } from "../graph/assembly.js";
import { nullable } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import type { TableKey } from "../graph/table-key.js";
import { checkCollation } from "./key-options.js";
import { tableBehavior } from "./table.js";

/** What a lookup says of its key, unless its reference is a cache, which has said it. */
export const KEY_OPTIONS = ["duplicates", "matchNulls", "collation"];

export function checkTableKey(columns: Schema, options: GivenOptions, check: StepCheck): TableKey {
  return {
    columns,
    collation: checkCollation(options.collation, check),
    matchNulls: check.flag("matchNulls"),
    duplicates: check.choice("duplicates", ["error", "first"]),
  };
}

/** One table of all its input's columns, for any number of lookups. */
export function describeCache({ options }: NodeOf<"cache">, check: StepCheck, assembly: Assembly): Streams {
  check.options(["on", ...KEY_OPTIONS]);
  const columns = [options.on ?? []].flat().map((name) => check.column(name, check.input, "the cache"));
  if (columns.length === 0) check.fail("invalid_option", "No key column is named.", 'Write { on: "customer_id" }.');
  const key = checkTableKey(check.distinct(columns), options, check);
  // Any of its lookups may want nulls where nothing matches.
  const stored = check.input.map((column) => ({ ...nullable(column), from: column.name }));
  const table = assembly.through("cache", assembly.inputs, tableBehavior(key, stored));
  return new Map([["main", { ...table, schema: check.input, key }]]);
}
