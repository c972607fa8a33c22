import { CallSite } from "../call-site.js";
import type { AcceptedRow, Columns, RowOf } from "../columns/columns.js";
import { misuse } from "../errors.js";
import type { SeenValues } from "../flow/using-values.js";
import { checkName, checkOptions, schemaOf } from "./arguments.js";
import type { NoValues, Using } from "./computed.js";
import { Task } from "./task.js";

/** The second argument of a `scriptTask`'s function. */
export interface ScriptContext {
  /** Aborted by a timeout, or when the run is cancelled. */
  readonly signal: AbortSignal;
  /** Where the run's relative paths start. */
  readonly cwd: string;
  /** Adds a line to the log. */
  log(message: string): void;
  /** Raises a warning. */
  warn(message: string): void;
}

type Script<Values, Result> = (values: SeenValues<Values>, context: ScriptContext) => Result | Promise<Result>;

/**
 * Any function as a task. It fails if the function throws.
 * @example scriptTask("pause", (_, { signal }) => sleep(1000, undefined, { signal }))
 * @example scriptTask("size", { using: { file }, result: { bytes: t.int() } }, ({ file }) => ({ bytes: statSync(file.path).size }))
 */
export function scriptTask(name: string, run: Script<NoValues, unknown>): Task;
export function scriptTask<Values extends Using = NoValues, const C extends Columns = NoValues>(
  name: string,
  options: { readonly using?: Values; readonly result?: C },
  run: NoInfer<Script<Values, keyof C extends never ? unknown : AcceptedRow<RowOf<C>>>>,
): Task<RowOf<C>>;
export function scriptTask(name: string, ...given: readonly unknown[]): Task {
  const [options, run] = (given.length > 1 ? given : [{}, given[0]]) as [{ using?: Using; result?: Columns }, unknown];
  checkName(scriptTask, name);
  checkOptions(scriptTask, options, ["using", "result"]);
  if (typeof run !== "function") throw misuse(scriptTask, "scriptTask() takes a name, any options, and a function.");
  const results = schemaOf(scriptTask, options.result);
  return new Task({
    kind: "script",
    name,
    site: new CallSite(scriptTask),
    using: { ...options.using },
    run: run as () => void,
    results,
  });
}
