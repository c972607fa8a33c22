import { readFileSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import type { Declaration } from "../../compiler/explain/description.js";
import { LOGIN, MASK } from "../../runtime/values/secrets.js";

/** A minified program is one line. */
const LONGEST_LINE = 400;
/** A literal that is given as a secret, or as the default of one. */
const SECRET_LITERAL =
  /(?<=(?:pass(?:word|phrase)|pwd|secret|token|privateKey|apiKey|authorization)["']?\s*[:=]\s*)(["'`])(?:\\.|(?!\1).)*\1/gi;
const URL_QUERY = /(?<=\b(?:https?|s?ftps?):\/\/[^\s"'`?]*\?)[^\s"'`]+/gi;

/** Finds the lines at which steps and tasks were declared. Files go by their paths from a folder. */
export function declarationsFrom(folder: string): (location: string | undefined) => Declaration | undefined {
  const files = new Map<string, readonly string[]>();
  return (location) => {
    const [, path, line] = /^(.+?)(?:\?[^/]*)?:(\d+):\d+$/.exec(location ?? "") ?? [];
    if (path === undefined) return undefined;
    if (!files.has(path)) files.set(path, linesOf(path));
    const text = files.get(path)?.[Number(line) - 1];
    return { file: isAbsolute(path) ? relative(folder, path) : path, line: Number(line), text: text && shown(text) };
  };
}

function linesOf(path: string): string[] {
  try {
    return readFileSync(path, "utf8").split(/\r?\n/);
  } catch {
    return [];
  }
}

function shown(line: string): string {
  const text = line.trim().slice(0, 2 * LONGEST_LINE);
  return text.length > LONGEST_LINE ? `${withoutLiteralSecrets(text).slice(0, LONGEST_LINE)}…` : text;
}

/** For text of the user's program, in which nothing says what is a secret. */
export const withoutLiteralSecrets = (text: string): string =>
  text.replace(SECRET_LITERAL, `$1${MASK}$1`).replace(LOGIN, MASK).replace(URL_QUERY, MASK);
