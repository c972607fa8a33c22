import type { Accepted } from "../columns/columns.js";
import { DeclaredType } from "../columns/declared-type.js";
import { misuse } from "../errors.js";
import { checkOptions } from "./arguments.js";
import { Ref } from "./ref.js";

interface ParameterOptions<Value> {
  readonly default?: Accepted<Value>;
  /** Keeps its value out of messages, logs and checkpoints. */
  readonly sensitive?: boolean;
  /** What `rowfuse run FILE --help` says of it. */
  readonly description?: string;
}

/**
 * Declares a parameter, which `--param name=value`, a file, the environment or `run(task, { params })` sets.
 * @example const inbox = param("inbox", t.string(), { default: "in" });
 */
export function param<Value>(
  name: string,
  type: DeclaredType<Value>,
  options: NoInfer<ParameterOptions<Value>> = {},
): Ref<Value> {
  if (typeof name !== "string" || !/^[^=]+$/.test(name) || !(type instanceof DeclaredType)) {
    throw misuse(param, 'A parameter needs a name without "=", and a type.', 'Write param("inbox", t.string()).');
  }
  if (typeof options !== "object") {
    throw misuse(
      param,
      "A parameter's default goes in its options.",
      'Write param("inbox", t.string(), { default: "in" }).',
    );
  }
  checkOptions(param, options, ["default", "sensitive", "description"]);
  const { sensitive, description } = options;
  return new Ref({
    kind: "param",
    name,
    type: type.type,
    default: options.default,
    isSensitive: Boolean(sensitive),
    description,
  });
}

/**
 * The value that an environment variable has when the task runs. It is how a secret reaches a connection.
 * @example postgres(env("DATABASE_URL"))
 * @example env("API_TOKEN", { sensitive: true })
 */
export function env(name: string, options: { readonly sensitive?: boolean } = {}): Ref<string> {
  if (typeof name !== "string" || !/^[\w.()-]+$/.test(name)) {
    throw misuse(env, "env() takes the name of an environment variable.", 'Write env("DATABASE_URL").');
  }
  checkOptions(env, options, ["sensitive"]);
  return new Ref({ kind: "env", name, isSensitive: Boolean(options.sensitive) });
}
