// dtexec's command line: options start with / or -, ignore case, can be cut short, and apply from left to right.
import { readFileSync } from "node:fs";
import { didYouMean } from "../../../dsl/did-you-mean.js";
import { splitCommandLine } from "../../../dsl/workflow/operations/command-line.js";
import { pairsOf } from "../flags.js";
import { usageError } from "../usage.js";

/** Each option's shortest form, and how many values it takes. */
const OPTIONS = {
  File: ["F", 1],
  Project: ["Proj", 1],
  Package: ["Pack", 1],
  Set: ["Set", 1],
  Connection: ["Conn", 1],
  ConfigFile: ["Conf", 1],
  Parameter: ["Par", 1],
  CommandFile: ["Com", 1],
  Validate: ["Va", 0],
  WarnAsError: ["W", 0],
  CheckFile: ["CheckF", 1],
  CheckPointing: ["CheckP", 1],
  Restart: ["Res", "optional"],
  MaxConcurrent: ["M", 1],
  Reporting: ["Rep", 1],
  Decrypt: ["De", 1],
  // These shape only SSIS's own logs and dumps.
  ConsoleLog: ["Cons", "optional"],
  Logger: ["L", 1],
  VLog: ["VLog", "optional"],
  Sum: ["Su", 0],
  Rem: ["Rem", 1],
  Dump: ["Dump", 1],
  DumpOnError: ["DumpOnErr", 0],
  X86: ["X86", 0],
  CallerInfo: ["Ca", 1],
} as const;
const NEEDS_A_SERVER = /^(sql?|d(ts?)?|isserver|ser(v(er?)?)?|env\w*|u(ser?)?|p(assword)?)$/i;
const MOST_COMMAND_FILES = 16;

export type Option = keyof typeof OPTIONS;

export interface Given {
  readonly options: readonly (readonly [Option, string])[];
  readonly mapPaths: Readonly<Record<string, string>>;
}

export const asksForHelp = (args: readonly string[]): boolean => /^(\/|--?)(\?|h|help)$/i.test(args[0] ?? "/?");

export const HELP = `Usage: rowfuse dtexec (/File PACKAGE | /Project PROJECT /Package NAME) [options] [--map-path FROM=TO]

Options, with their shortest forms:
${Object.entries(OPTIONS)
  .map(([name, [short]]) => `  /${name.padEnd(15)}/${short}`)
  .join("\n")}
`;

export function parseOptions(args: readonly string[]): Given {
  const rest = [...args];
  const [options, mapped]: [[Option, string][], string[]] = [[], []];
  let commandFiles = 0;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (/^--map-path(=|$)/.test(word)) {
      mapped.push(word.slice("--map-path=".length) || (rest.shift() ?? ""));
      continue;
    }
    const option = optionOf(word);
    const takes = OPTIONS[option][1];
    const hasValue = takes === 1 || (takes === "optional" && rest.length > 0 && !/^[/-]/.test(rest[0]));
    const value = hasValue ? rest.shift() : "";
    if (value === undefined) throw usageError(`/${option} needs a value.`);
    if (option !== "CommandFile") options.push([option, value]);
    else if (++commandFiles > MOST_COMMAND_FILES) throw usageError("The command files name each other.");
    else rest.unshift(...argumentsIn(unquoted(value)));
  }
  return { options, mapPaths: pairsOf("map-path", mapped) };
}

function optionOf(word: string): Option {
  // What is not an option may be a stray piece of a password.
  const name = /^[/-](\w+)$/.exec(word)?.[1];
  if (name === undefined)
    throw usageError("A value stands where an option should.", "Put a value that has spaces in quotes.");
  const names = Object.keys(OPTIONS) as Option[];
  const starts = (text: string, start: string) => text.toLowerCase().startsWith(start.toLowerCase());
  const option = names.find((full) => starts(full, name) && starts(name, OPTIONS[full][0]));
  if (option !== undefined) return option;
  if (NEEDS_A_SERVER.test(name))
    throw usageError(
      `/${name} needs SQL Server's own store of packages.`,
      "Export the package, and give /File, or /Project and /Package.",
    );
  throw usageError(`There is no option /${name}.`, didYouMean(name, names));
}

function argumentsIn(file: string): string[] {
  try {
    return splitCommandLine(
      readFileSync(file, "utf8")
        .replace(/\s*\n\s*/g, " ")
        .trim(),
    );
  } catch (error) {
    throw usageError(`The command file cannot be read: ${(error as Error).message}`);
  }
}

/** SQL Server Agent puts quotes within the quotes. */
export const unquoted = (text: string): string => text.replace(/^(\\?"+)(.*?)\1$/s, "$2");

/** `name;value`, of which the value may have semicolons too. */
export function pairOf(option: Option, text: string): [string, string] {
  const [, name, value] = /^(\\?".*?"|[^;]*);(.*)$/s.exec(text) ?? [];
  if (name === undefined)
    throw usageError(`/${option} takes a name, a semicolon and a value.`, "A shell needs them all in quotes.");
  return [unquoted(name), unquoted(value)];
}
