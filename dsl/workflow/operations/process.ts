import type { Schema } from "../../columns/column-type.js";
import { misuse } from "../../errors.js";
import { describeValue } from "../../values/describe-value.js";
import { checkOptions, checkText } from "../arguments.js";
import { operationTask } from "../operation.js";
import { labelOfRef, Ref, type Setting, TEXT, WHOLE_NUMBER } from "../ref.js";
import type { Task } from "../task.js";
import { splitCommandLine } from "./command-line.js";

type Argument = string | number | bigint | Ref;

/** It decides which results there are, so it cannot be a Ref. */
type Output = "keep" | "discard";

interface ProcessOptions<Stdout extends Output = Output, Stderr extends Output = Output> {
  /** The folder that the program starts in. The default is the run's. */
  readonly cwd?: Setting<string>;
  /** Variables to add to those that it inherits. A null takes one away. */
  readonly env?: Readonly<Record<string, Argument | null>>;
  /** All of its standard input. */
  readonly stdin?: Setting<string | Uint8Array>;
  /** The exit codes that count as success, or `"any"`. The default is `[0]`. */
  readonly successCodes?: readonly Setting<number>[] | "any";
  /** The default, `"keep"`, makes it a result, of up to 16 MB of UTF-8. With `"discard"` it can be anything. */
  readonly stdout?: Stdout;
  /** As `stdout`. A failure shows its end either way. */
  readonly stderr?: Stderr;
}

export interface ProcessSettings extends ProcessOptions {
  readonly program: Setting<string>;
  readonly args: readonly Argument[] | Setting<string>;
}

type Kept<Name extends string, Choice> = [Choice] extends ["keep"] ? Record<Name, string> : unknown;

/**
 * A task that runs a program. No shell reads the arguments, so each arrives as it is. In place of their list it
 * takes one command line, which is split by Windows's rules.
 * @example runProcess("gzip", ["--keep", "--", file.path])
 * @example runProcess("git", ["rev-parse", "HEAD"], { cwd: "reports" }).result.stdout
 * @example runProcess("7z", 'a "old orders.zip" out', { successCodes: "any" })
 */
export function runProcess<Stdout extends Output = "keep", Stderr extends Output = "keep">(
  program: Setting<string>,
  args: readonly Argument[] | Setting<string> = [],
  options: ProcessOptions<Stdout, Stderr> = {},
): Task<{ exitCode: number } & Kept<"stdout", Stdout> & Kept<"stderr", Stderr>> {
  checkText(runProcess, program, "the name or the path of a program");
  const isLine = typeof args === "string" || args instanceof Ref;
  if (!isLine && !Array.isArray(args)) {
    const hint = 'Write runProcess("gzip", ["--keep", file], options).';
    throw misuse(runProcess, "runProcess() takes its program's arguments as a list, or as one command line.", hint);
  }
  for (const [index, arg] of isLine ? [] : args.entries()) {
    if (arg instanceof Ref || typeof arg === "string" || typeof arg === "bigint" || Number.isFinite(arg)) continue;
    throw misuse(runProcess, `Argument ${index + 1} is ${describeValue(arg)}.`, "Give text, a number or a Ref.");
  }
  checkOptions(runProcess, options, ["cwd", "env", "stdin", "successCodes", "stdout", "stderr"]);
  const outputs: Schema = (["stdout", "stderr"] as const).flatMap((name) => {
    const choice = options[name] ?? "keep";
    if (choice === "keep" || choice === "discard") return choice === "keep" ? [{ name, type: TEXT }] : [];
    throw misuse(runProcess, `The option ${name} cannot be ${describeValue(choice)}.`, 'Give "keep" or "discard".');
  });
  const settings: ProcessSettings = { ...options, program, args: isLine ? args : [...args] };
  const reads = () => (isLine ? [args, ...splitCommandLine(labelOfRef(args))] : args);
  const name = `run ${labelOfRef(program).split(/[\\/]/).at(-1)}`;
  return operationTask(runProcess, name, { family: "process", settings: () => settings, reads }, [
    { name: "exitCode", type: WHOLE_NUMBER },
    ...outputs,
  ]);
}
