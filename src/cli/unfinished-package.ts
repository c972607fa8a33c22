// A package that runs as it is leaves no code to edit, so the usual advice on unfinished tasks does not fit it.
import { amended, CompileError, type RowfuseError } from "../../dsl/errors.js";
import { printable } from "../../dsl/wording.js";
import type { Item } from "../dtsx/findings.js";

/** Only `rowfuse import` writes the folder that this names. */
const SAVED_SCRIPT = / See \S+\.scripts\/\S+$/gm;

/**
 * @param items What is left to finish in the package as it was run.
 * @param saved The same, without the values that the command set.
 */
export function unfinishedPackage(error: RowfuseError, items: readonly Item[], saved: readonly Item[]): RowfuseError {
  const lineOf = ({ where, message }: Item) => `\n    ${printable(`${where}: ${message}`)}`;
  const known = new Set(saved.map(lineOf));
  const caused = items.filter((item) => !item.disabled && !known.has(lineOf(item)));
  if (caused.length > 0)
    return new CompileError({
      code: "invalid_parameter",
      reason: `The package cannot use a value that it was given:${caused.map(lineOf).join("")}`,
      hint: "Correct its /Set, /Parameter or /ConfigFile.",
    });
  return amended(error, {
    reason: error.reason.replace(SAVED_SCRIPT, ""),
    hint: "Write the package as TypeScript with rowfuse import PATH --out DIR, and finish each there. To run without one, give rowfuse dtexec /Set \\Package\\TASK.Disable;True.",
  });
}
