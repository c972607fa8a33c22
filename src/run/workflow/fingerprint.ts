// What a checkpoint knows its workflow and parameters by.
import { createHash, type Hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { CompiledWorkflow } from "../../../compiler/workflow/compile-workflow.js";
import { SECRET_SETTINGS } from "../../../compiler/workflow/secrecy.js";
import { CallSite } from "../../../dsl/call-site.js";
import { DeclaredType } from "../../../dsl/columns/declared-type.js";
import type { Task } from "../../../dsl/workflow/task.js";
import { LOGIN, MASK } from "../../../runtime/values/secrets.js";
import type { Header } from "../../../runtime/workflow/checkpoint/format.js";
import type { Inputs } from "../../../runtime/workflow/values/inputs.js";

/** Where a formula was declared, and the rows that an endpoint is given or that runs leave in it. */
const NOT_DEFINING = ["location", "holder", "memory", "once", "table", "rows"];

/**
 * A function's text misses what it captures and imports, so the files of the program count too.
 * @param modules Those that the command line loaded, besides the ones that declare tasks.
 */
export async function fingerprintOf(
  task: Task,
  { outline, parameters, secrecy }: CompiledWorkflow,
  inputs: Inputs,
  modules: readonly string[],
): Promise<Pick<Header, "definition" | "tasks" | "parameters">> {
  const newHash = () => createHash("sha256").update(inputs.execution.id);
  const definition = newHash();
  add(definition, task, new Map());
  const declaring = outline.plans.flatMap(
    ({ action }) => action.site.location?.replace(/(\?[^/]*)?:\d+:\d+$/, "") ?? [],
  );
  const texts = await Promise.all(
    [...new Set([...declaring, ...modules])].map((file) => readFile(file, "utf8").catch(() => "")),
  );
  for (const text of [...new Set(texts)].sort()) definition.update(text);
  // A hash of a password could be guessed at, and a new password is the commonest of fixes.
  const hashes = parameters.open
    .filter((parameter) => !secrecy.isSecret(parameter) && inputs.isSet(parameter))
    .map((parameter) => [parameter.name, add(newHash(), inputs.parameter(parameter), new Map()).digest("hex")]);
  const tasks = outline.plans.map(({ path, action }) => [
    path,
    add(newHash(), action, new Map()).digest("hex").slice(0, 16),
  ]);
  return {
    definition: definition.digest("hex"),
    tasks: Object.fromEntries(tasks),
    parameters: Object.fromEntries(hashes),
  };
}

function add(hash: Hash, value: unknown, seen: Map<unknown, number>): Hash {
  if (typeof value === "string") return hash.update(`string ${JSON.stringify(value.replace(LOGIN, MASK))}`);
  if (typeof value !== "object" || value === null || isWholeInText(value))
    return hash.update(`${typeof value} ${JSON.stringify(String(value))}`);
  if (seen.has(value)) return hash.update(`#${seen.get(value)}`);
  seen.set(value, seen.size);
  hash.update("{");
  for (const [name, part] of Object.entries(value instanceof Map || value instanceof Set ? [...value] : value)) {
    if (isLeftOut(value, name, part)) continue;
    add(hash.update(JSON.stringify(name)), name === "settings" && typeof part === "function" ? part() : part, seen);
  }
  return hash.update("}");
}

const isWholeInText = (value: { toJSON?: unknown }) =>
  value instanceof RegExp || value instanceof Uint8Array || typeof value.toJSON === "function";

/** Users' columns and values can have any of these names, so what holds the part counts too. */
function isLeftOut(owner: { kind?: unknown; isSensitive?: unknown }, name: string, part: unknown): boolean {
  if (part instanceof CallSite) return true;
  if (SECRET_SETTINGS.includes(name)) return !(part instanceof DeclaredType);
  if (owner.isSensitive === true && (name === "default" || name === "initial")) return true;
  return typeof owner.kind === "string" && NOT_DEFINING.includes(name);
}
