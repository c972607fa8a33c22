import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { CancelledError, RowfuseError, RunError } from "../../../dsl/errors.js";
import { PathMap } from "../../../runtime/windows/path-map.js";
import type { WorkflowEvent } from "../../../runtime/workflow/job.js";
import { readConfiguration } from "../../dtsx/read/configurations.js";
import { unreadable, type Xml } from "../../dtsx/read/xml.js";
import { inputsOf } from "../../run/inputs.js";
import { examine } from "../../run/workflow/examine.js";
import { refuseUnready } from "../../run/workflow/readiness.js";
import type { WorkflowReport } from "../../run/workflow/workflow-report.js";
import { loadPackage } from "../load-package.js";
import type { PropertySetting } from "../package-changes.js";
import { runCommand } from "../run-command.js";
import { usageError } from "../usage.js";
import { asksForHelp, type Given, HELP, type Option, pairOf, parseOptions, unquoted } from "./options.js";

const RESULTS = { SUCCESS: 0, FAILURE: 1, CANCELED: 3 };
const EXIT_CODES: Record<string, number> = { missing_package: 4, unreadable_package: 5, usage: 6 };
const INTERNAL_ERROR = 6;
const EVENTS: Record<string, WorkflowEvent["type"][]> = {
  E: ["error"],
  W: ["warning"],
  I: ["message"],
  P: ["start", "end"],
  C: [],
  D: [],
  N: [],
};
/** By CheckpointUsage. */
const RESTARTS = ["deny", "ifpossible", "force"];

/** Runs a package as dtexec does, and sets its exit code. */
export async function dtexec(args: readonly string[]): Promise<void> {
  if (asksForHelp(args)) return void process.stdout.write(HELP);
  let result: keyof typeof RESULTS = "SUCCESS";
  try {
    await execute(parseOptions(args));
  } catch (error) {
    const isKnown = error instanceof RowfuseError;
    process.stderr.write(`rowfuse: ${isKnown ? error.message : ((error as Error)?.stack ?? error)}\n`);
    process.exitCode = isKnown ? EXIT_CODES[error.code] : INTERNAL_ERROR;
    if (process.exitCode !== undefined) return;
    result = error instanceof CancelledError ? "CANCELED" : "FAILURE";
  }
  process.exitCode = RESULTS[result];
  process.stdout.write(`DTExec: The package execution returned DTSER_${result} (${RESULTS[result]}).\n`);
}

async function execute({ options, mapPaths }: Given): Promise<void> {
  const last = (wanted: Option) => options.findLast(([option]) => option === wanted)?.[1];
  const paths = new PathMap(mapPaths, process.cwd());
  const local = (path: string) => paths.localOf(unquoted(path));
  const [file, project, only] = [last("File"), last("Project"), last("Package")];
  if ((file === undefined) === (project === undefined) || (project === undefined) !== (only === undefined))
    throw usageError("Give /File, or /Project and /Package.");
  const [shown, concurrency] = [eventsOf(last("Reporting") ?? "EWP"), concurrencyOf(last("MaxConcurrent") ?? "-1")];
  const connections = options
    .filter(([option]) => option === "Connection")
    .map(([option, value]) => pairOf(option, value));
  if (last("Decrypt") !== undefined)
    process.stderr.write("rowfuse: /Decrypt is passed over. Give the package's encrypted values with /Set.\n");
  const settings: PropertySetting[] = [];
  for (const [option, value] of options) settings.push(...(await settingsOf(option, value, local)));

  const pipeline = await loadPackage(local((file ?? project) as string), {
    only: only && unquoted(only),
    connections: Object.fromEntries(connections),
    settings,
    concurrency,
    mapPaths,
  });
  const given = { params: pipeline.params, mapPaths };
  if (last("Validate") !== undefined) {
    const { workflow } = await examine(pipeline.task, given);
    const inputs = inputsOf(pipeline.task.name, given, workflow.secrecy);
    await refuseUnready(workflow, inputs, process.cwd())
      .catch((error) => {
        throw error instanceof RowfuseError ? inputs.secrets.maskError(error) : error;
      })
      .catch(pipeline.rethrow);
    return;
  }
  const { checkpoint, resume } = checkpointOf(pipeline.root, last, local);
  const command = {
    name: "run",
    file: "",
    options: { ...given, resume },
    workflowOptions: { checkpoint, restart: checkpoint !== false && !resume, concurrency },
    shown,
  } as const;
  const report = (await runCommand(pipeline, command).catch(pipeline.rethrow)) as WorkflowReport;
  if (last("WarnAsError") !== undefined && report.warnings > 0)
    throw new RunError({ code: "task_failed", reason: "There were warnings, and /WarnAsError is given." });
}

async function settingsOf(option: Option, value: string, local: (path: string) => string): Promise<PropertySetting[]> {
  if (option === "Set") return [pairOf(option, value)];
  if (option === "ConfigFile") {
    const file = local(value);
    const bytes = await readFile(file).catch(({ message }) =>
      Promise.reject(unreadable(file, `It cannot be read: ${message}`)),
    );
    // One file often serves many packages.
    return readConfiguration(bytes, file).map(([path, text]) => [path, text, "optional"]);
  }
  if (option !== "Parameter") return [];
  const [typed, text] = pairOf(option, value);
  const [, namespace = "$Package::", name] = /^(\$\w+::)?(.*?)(?:\(\w+\))?$/s.exec(typed) as RegExpExecArray;
  const [, connection, property] = /^CM\.(.*)\.(\w+)$/s.exec(name) ?? [];
  if (namespace === "$ServerOption::") return [];
  const path = connection ? `Connections[${connection}].${property}` : `Variables[${namespace}${name}].Value`;
  return [[`\\Package.${path}`, text]];
}

function eventsOf(level: string): WorkflowEvent["type"][] {
  // After a semicolon come events to leave out, by SSIS's own ids.
  const letters = [...unquoted(level).split(";")[0].toUpperCase().replace("V", "EWIP")];
  if (letters.length === 0 || letters.some((letter) => !(letter in EVENTS)))
    throw usageError("/Reporting takes N, V, or letters of EWICDP.");
  return letters.flatMap((letter) => EVENTS[letter]);
}

function concurrencyOf(given: string): number | undefined {
  const text = unquoted(given).trim();
  if (!/^(-1|[1-9]\d*)$/.test(text)) throw usageError("/MaxConcurrent takes -1, or a whole number from 1.");
  return text === "-1" ? undefined : Number(text);
}

function checkpointOf(root: Xml, last: (option: Option) => string | undefined, local: (path: string) => string) {
  const switched = last("CheckPointing")?.toLowerCase();
  const saved = RESTARTS[root.number("CheckpointUsage")] ?? "deny";
  const restart =
    last("Restart") === ""
      ? "force"
      : (last("Restart")?.toLowerCase() ?? (switched === "on" && saved === "deny" ? "ifpossible" : saved));
  if (!RESTARTS.includes(restart)) throw usageError("/Restart takes deny, force or ifPossible.");
  if (switched !== undefined && switched !== "on" && switched !== "off")
    throw usageError("/CheckPointing takes on or off.");
  const isKept = switched === "on" || (switched === undefined && root.flag("SaveCheckpoints"));
  const name =
    switched === "off" ? undefined : (last("CheckFile") ?? (isKept ? root.get("CheckpointFileName") : undefined));
  const checkpoint = name ? local(name) : (false as const);
  if (restart === "force" && switched !== "off" && !(checkpoint && existsSync(checkpoint)))
    throw new RunError({
      code: "missing_file",
      reason: "The package must restart from a checkpoint, and there is none.",
      file: checkpoint || undefined,
      hint: "Give /Restart ifPossible.",
    });
  return { checkpoint, resume: checkpoint !== false && restart !== "deny" };
}
