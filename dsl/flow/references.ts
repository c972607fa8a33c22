import type { CallSite } from "../call-site.js";
import { StoredCache } from "../endpoints/cache.js";
import type { Endpoint } from "../endpoints/endpoint.js";
import { placeholders, Sql } from "../endpoints/sql.js";
import { CompileError } from "../errors.js";
import type { GivenOptions, Link, ReferenceUse } from "../steps/nodes.js";
import { stepNode } from "./step-node.js";

/** The step that a lookup's second input comes from, where it was given an endpoint. */
export function referenceTo(endpoint: Endpoint, options: GivenOptions | undefined, site: CallSite): Link {
  const { spec } = endpoint;
  const sourceOf = (reference?: ReferenceUse): Link => ({
    node: stepNode("source", { endpoint, reference }, [], {}, {}, site),
    port: "main",
  });
  refuseIncremental(endpoint, site);
  if ("database" in spec) return sourceOf(useOf(options ?? {}, site));
  if (!(endpoint instanceof StoredCache)) return sourceOf({ needsOrder: false, isShared: true });
  // All lookups in one stored cache share one table.
  endpoint.table ??= { node: stepNode("cache", {}, [sourceOf()], endpoint.key, {}, site), port: "main" };
  return endpoint.table;
}

export function refuseIncremental({ spec }: Endpoint, site: CallSite): void {
  if (!("state" in spec)) return;
  const reason = "The step needs all of its reference, and this source gives only what is new.";
  throw new CompileError({ code: "invalid_endpoint", reason, hint: "Give it the table.", location: site.location });
}

function useOf({ duplicates, cache, query }: GivenOptions, site: CallSite): ReferenceUse {
  const needsOrder = duplicates === "first";
  if (query === undefined) return { needsOrder, isShared: cache !== "partial" && cache !== "none" };
  const statement = typeof query === "function" ? query(placeholders("keys")) : undefined;
  if (statement instanceof Sql) return { needsOrder, isShared: false, query: statement };
  const reason = "A lookup's query is a function of the keys that returns SQL.";
  const hint = `Write query: (keys) => sql\`select ... where id in (\${keys.id})\`.`;
  throw new CompileError({ code: "invalid_option", reason, hint, location: site.location });
}
