import { parseArgs } from "node:util";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { usageError } from "./usage.js";

const FLAGS = {
  param: { type: "string", multiple: true },
  params: { type: "string", multiple: true },
  connection: { type: "string", multiple: true },
  "map-path": { type: "string", multiple: true },
  out: { type: "string" },
  overwrite: { type: "boolean" },
  threads: { type: "string" },
  "memory-limit": { type: "string" },
  "no-optimize": { type: "boolean" },
  "no-fsync": { type: "boolean" },
  json: { type: "boolean" },
  resume: { type: "boolean" },
  restart: { type: "boolean" },
  fixed: { type: "boolean" },
  checkpoint: { type: "string" },
  "no-checkpoint": { type: "boolean" },
  concurrency: { type: "string" },
  log: { type: "string" },
  quiet: { type: "boolean" },
  code: { type: "boolean" },
  "if-changed": { type: "boolean" },
  report: { type: "string" },
  samples: { type: "string" },
  lineage: { type: "string" },
  html: { type: "string" },
  mermaid: { type: "boolean" },
  task: { type: "string" },
  allow: { type: "string", multiple: true },
  step: { type: "string" },
  output: { type: "string" },
  rows: { type: "string" },
  runs: { type: "string" },
  plan: { type: "string", multiple: true },
  save: { type: "string" },
  baseline: { type: "string" },
  threshold: { type: "string" },
  redis: { type: "string" },
  shared: { type: "string" },
  queue: { type: "string" },
  "job-size": { type: "string" },
  "stall-timeout": { type: "string" },
  distributed: { type: "boolean" },
  table: { type: "string" },
  query: { type: "string" },
  delimiter: { type: "string" },
  "no-header": { type: "boolean" },
  "skip-rows": { type: "string" },
  "skip-footer": { type: "string" },
  encoding: { type: "string" },
  sheet: { type: "string" },
  row: { type: "string" },
  xsd: { type: "string" },
  "no-xsd": { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

export type Flags = ReturnType<typeof parseFlags>["values"];

export function wholeNumber(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw usageError(`--${flag} takes a whole number, not ${JSON.stringify(text)}.`);
}

export function refuseOtherFlags(command: string, values: Flags, own: readonly string[]): void {
  const foreign = Object.keys(values).find((flag) => !own.includes(flag));
  if (foreign !== undefined) throw usageError(`The command ${command} has no option --${foreign}.`);
}

export function parseFlags(args: string[]) {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    const unknown = /^Unknown option '([^']+)'/.exec((error as Error).message)?.[1];
    if (unknown === undefined) throw usageError((error as Error).message);
    const known = Object.keys(FLAGS).map((flag) => `--${flag}`);
    throw usageError(`There is no option ${unknown}.`, didYouMean(unknown, known));
  }
}

const PAIRS = { param: "NAME=VALUE", connection: "NAME=URL", "map-path": "FROM=TO" };

export function pairsOf(flag: keyof typeof PAIRS, assignments: readonly string[] = []): Record<string, string> {
  const pairs = assignments.map((assignment) => {
    const equals = assignment.indexOf("=");
    // A connection may have a password in it.
    const given = flag === "connection" ? "" : `, not ${JSON.stringify(assignment)}`;
    if (equals < 1) throw usageError(`--${flag} takes ${PAIRS[flag]}${given}.`);
    return [assignment.slice(0, equals), assignment.slice(equals + 1)];
  });
  return Object.fromEntries(pairs);
}
