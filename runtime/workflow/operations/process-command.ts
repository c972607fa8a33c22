// Checks what a program is to be started with, and makes text of it.
import { CompileError } from "../../../dsl/errors.js";
import { tagOf } from "../../../dsl/values/describe-value.js";
import { splitCommandLine } from "../../../dsl/workflow/operations/command-line.js";
import type { ProcessSettings } from "../../../dsl/workflow/operations/process.js";
import { codecOf } from "../../values/codecs.js";
import { invalidOption } from "../../values/invalid-option.js";
import { variableFor } from "../values/inputs.js";
import type { Resolved } from "./operation.js";

export type Command = ReturnType<typeof commandOf>;

export function commandOf(settings: Resolved<ProcessSettings>) {
  const { program, args, cwd = ".", env = {}, stdin, successCodes = [0] } = settings;
  for (const [option, path] of Object.entries({ program, cwd }))
    if (typeof path !== "string" || !/^[^\0]+$/.test(path)) throw invalidOption(option, path, "Give a path.");
  const isList = Array.isArray(successCodes) && successCodes.length > 0 && successCodes.every(Number.isInteger);
  if (!isList && successCodes !== "any")
    throw invalidOption("successCodes", successCodes, 'Give a list of whole numbers, such as [0, 1], or "any".');
  if (stdin !== undefined && typeof stdin !== "string" && !(stdin instanceof Uint8Array))
    throw invalidOption("stdin", stdin, "Give text or bytes.");
  if (tagOf(env) !== "Object") throw refusal("The option env is not an object.", 'Write env: { NAME: "value" }.');

  const variables = Object.entries(env).map(([name, value]) => {
    if (!/^[^=\0]+$/.test(name)) throw refusal('A name in env is empty, or has "=" or NUL in it.', "Correct it.");
    return [name, value === null || value === undefined ? undefined : textOf(`The variable ${name}`, value)] as const;
  });
  const inherited = Object.entries(process.env).filter(([name]) => !name.toUpperCase().startsWith(variableFor("")));
  return {
    program,
    args: Array.isArray(args)
      ? args.map((value, index) => textOf(`Argument ${index + 1}`, value))
      : splitCommandLine(textOf("The command line", args)),
    cwd,
    inherited: Object.fromEntries(inherited),
    env: Object.fromEntries(variables),
    stdin,
    successCodes,
    keeps: { stdout: settings.stdout !== "discard", stderr: settings.stderr !== "discard" },
  };
}

/** Its errors do not quote the value, which may be a password. */
function textOf(subject: string, value: unknown): string {
  if (value === null) throw refusal(`${subject} is null.`, "Give it a value. In text`...`, a null is empty text.");
  const text = value instanceof Uint8Array ? codecOf({ kind: "bytes" }).format(value) : String(value);
  if (!text.includes("\0") && text.isWellFormed()) return text;
  throw refusal(`${subject} holds a NUL or half a character, which no program can be given.`, "Use stdin for bytes.");
}

const refusal = (reason: string, hint: string) => new CompileError({ code: "invalid_option", reason, hint });
