// A lookup in a table or a query can fetch the keys that it meets. ../passes/choose-caches.ts says whether it will.

import { namesOfPlaceholders } from "../../dsl/endpoints/sql.js";
import type { GivenOptions } from "../../dsl/steps/nodes.js";
import { listed } from "../../dsl/wording.js";
import { isProblemColumn } from "../../runtime/batch/reference-columns.js";
import type { FetchSettings } from "../../runtime/operators/fetch/settings.js";
import { showValue } from "../../runtime/values/problem.js";
import { bytesOf } from "../../runtime/values/sizes.js";
import type { Stream } from "../graph/assembly.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import type { TableKey } from "../graph/table-key.js";

export const CACHING_OPTIONS = ["cache", "cacheSize", "query"];

/** A Map holds at most 2^24 entries. */
const MOST_CACHE_BYTES = 2 ** 30;

/** What a lookup's behavior gains if its reference is in a database. */
export function checkCaching(
  full: Behavior,
  lookup: Pick<FetchSettings, "on" | "stored" | "added" | "noMatch" | "onError">,
  key: TableKey,
  { reference, edge }: Stream,
  { cacheSize, query }: GivenOptions,
  check: StepCheck,
): Pick<Behavior, "caching"> {
  const mode = check.choice("cache", ["auto", "full", "partial", "none"]);
  if (reference === undefined) {
    if (cacheSize === undefined && query === undefined && (mode === "auto" || mode === "full")) return {};
    const hint = "Give db.table(...) or db.query(...) as the reference, or leave out cache, cacheSize and query.";
    check.fail("invalid_option", "Only a database can be asked for some keys' rows.", hint);
  }
  if (reference.query !== undefined) checkQuery(namesOfPlaceholders(reference.query, "keys"), key, mode, check);
  if (cacheSize !== undefined && (mode === "full" || mode === "none"))
    check.fail("invalid_option", `The option cacheSize is for a partial cache, not "${mode}".`, "Leave it out.");
  const { collation, matchNulls, duplicates } = key;

  const fetching = (cacheBytes: number, keysAtATime: number): Behavior => ({
    ...full,
    emit: undefined,
    table: undefined,
    operator: ({ layoutOf, inputLayout }) => ({
      kind: "fetch",
      settings: {
        ...lookup,
        reference: edge.step,
        key: key.columns,
        collation,
        matchNulls,
        duplicates,
        cacheBytes,
        keysAtATime,
        input: inputLayout(),
        outputs: Object.keys(full.outputs).map((port) => ({ port, layout: layoutOf(port) })),
      },
    }),
  });
  const cacheBytes =
    cacheSize === undefined ? undefined : check.settings(() => bytesOf("cacheSize", cacheSize, MOST_CACHE_BYTES));
  const stored = lookup.stored.filter(({ name }) => !isProblemColumn(name));
  return { caching: { reference: edge.step, mode, cacheBytes, hasQuery: query !== undefined, key, stored, fetching } };
}

function checkQuery(used: readonly string[], key: TableKey, mode: string, check: StepCheck): void {
  if (mode === "full")
    check.fail(
      "invalid_option",
      "A full cache reads its whole reference, so it has no use for a query.",
      "Leave one out.",
    );
  const names = namesOf(key.columns);
  if (used.length > 0 && used.every((name) => names.includes(name))) return;
  const hint = `The reference's key is ${listed(names.map(showValue))}. Write ... where ${names[0]} in (\${keys.${names[0]}}).`;
  check.fail("invalid_option", "A lookup's query must use the keys, and nothing else of them.", hint);
}
