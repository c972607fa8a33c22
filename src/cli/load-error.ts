import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { placesIn } from "../../dsl/call-site.js";
import { CompileError } from "../../dsl/errors.js";
import { describeThrown } from "../../runtime/values/problem.js";

/** How the loader words a syntax error: the reason, then the place, whose column counts from 0. */
const PARSE_ERROR = /^ParseError: (.*?)\s*\n\s*(.+):(\d+):(\d+)$/s;

/** Says what stopped a pipeline's file from loading, and where in the user's code. */
export function loadError(thrown: unknown, file: string): CompileError {
  const { message, stack, code } = Object(thrown);
  const refuse = (problem: string, location = file, hint?: string) =>
    new CompileError(
      { code: "invalid_pipeline", reason: `The file cannot be loaded: ${problem}`, location, hint },
      { cause: thrown },
    );

  const [, reason, source, line, column] = PARSE_ERROR.exec(String(message)) ?? [];
  if (reason !== undefined) return refuse(`SyntaxError: ${reason}`, `${source}:${line}:${Number(column) + 1}`);
  const location = placesIn(String(stack)).find(isUsers);
  const hint =
    thrown instanceof TypeError && /\.[cm]?ts$/.test(file)
      ? "rowfuse check may say more, as it checks types."
      : undefined;
  if (code !== "MODULE_NOT_FOUND") return refuse(describeThrown(thrown), location, hint);
  return refuse(String(message).split("\n")[0], location, "Correct the import, or install the package.");
}

function isUsers(place: string): boolean {
  return (
    !/^node:|[\\/]node_modules[\\/]/.test(place) && !place.startsWith(dirname(fileURLToPath(import.meta.url)) + sep)
  );
}
