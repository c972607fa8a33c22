// The kinds of steps and endpoints that there are, and those that a data flow has.
import { readFileSync } from "node:fs";

/** The keys of a table in the compiler, which the type checker keeps complete. Importing it would load the compiler. */
function keysOf(file, table) {
  const text = readFileSync(new URL(`../../../compiler/steps/${file}`, import.meta.url), "utf8");
  const [, body] = text.match(new RegExp(`^const ${table}\\b.*\\n([^]*?)^};`, "m"));
  return [...body.matchAll(/^ {2}(\w+)(.*)/gm)].map(([, key, value]) => [key, value]);
}

/** Such as "sort", "source csv" and "destination csv". */
export const ALL_KINDS = [
  ...keysOf("registry.ts", "DESCRIPTIONS").map(([kind]) => kind),
  ...keysOf("endpoints.ts", "ROLES").flatMap(([kind, roles]) => roles.match(/\w+/g).map((role) => `${role} ${kind}`)),
];

export function kindsIn(task) {
  const nodes = new Set(task.action.sinks.map(({ node }) => node));
  for (const { inputs, attached } of nodes) for (const { node } of [...inputs, ...attached]) nodes.add(node);
  return [...nodes].flatMap(({ kind, endpoint }) => (endpoint ? [kind, `${kind} ${endpoint.spec.kind}`] : [kind]));
}
