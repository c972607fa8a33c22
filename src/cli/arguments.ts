import { didYouMean } from "../../dsl/did-you-mean.js";
import { printable } from "../../dsl/wording.js";
import type { RunOptions } from "../run/options.js";
import type { Command, HelpTopic, PipelineCommand } from "./commands.js";
import { type Flags, pairsOf, parseFlags, refuseOtherFlags, wholeNumber } from "./flags.js";
import { usageError } from "./usage.js";

const INPUT_FLAGS = ["param", "params", "connection", "map-path", "threads", "memory-limit"];
const PLAN_FLAGS = [...INPUT_FLAGS, "no-optimize", "no-fsync"];
const WORKFLOW_FLAGS = ["resume", "fixed", "restart", "checkpoint", "no-checkpoint", "concurrency", "log", "quiet"];
const FLAGS_OF_COMMAND = {
  run: [
    ...PLAN_FLAGS,
    ...WORKFLOW_FLAGS,
    "json",
    "if-changed",
    "report",
    "samples",
    "redis",
    "shared",
    "queue",
    "job-size",
    "lineage",
  ],
  check: PLAN_FLAGS,
  explain: [...PLAN_FLAGS, "code", "json", "mermaid", "html", "distributed", "job-size"],
  worker: ["param", "params", "connection", "threads", "memory-limit", "redis", "queue", "stall-timeout"],
  preview: [...INPUT_FLAGS, "task", "allow", "step", "output", "rows"],
  bench: [...INPUT_FLAGS, "task", "allow", "json", "runs", "plan", "save", "baseline", "threshold"],
};
const DATABASE_FLAGS = ["table", "query"];
const FILE_FLAGS = ["delimiter", "no-header", "skip-rows", "skip-footer", "encoding", "sheet", "row", "xsd", "no-xsd"];
const IMPORT_FLAGS = ["out", "json", "overwrite", "connection"];
const DIALECTS = ["sqlServer", "postgres", "sqlite", "odbc"] as const;

export function parseCommand(args: string[]): Command {
  const { values, positionals } = parseFlags(args);
  const [name, file, ...extra] = positionals;
  if (values.help && name === "run" && file !== undefined)
    return { name: "parameters", file, options: {}, workflowOptions: {} };
  if (values.help) return { name: "help", topic: topicOf(name) };
  if (values.version) return { name: "version" };
  if (name === undefined) throw usageError("No command is given.");
  if (name === "infer") return parseInfer(positionals.slice(1), values);
  if (name === "import") {
    if (file === undefined || extra.length > 0 || !values.out)
      throw usageError(
        "The command import takes one path, and --out.",
        "Write rowfuse import Load.dtsx --out src/etl.",
      );
    refuseOtherFlags(name, values, IMPORT_FLAGS);
    return {
      name,
      path: file,
      out: values.out,
      json: values.json,
      overwrite: values.overwrite,
      connections: pairsOf("connection", values.connection) ?? {},
    };
  }
  if (!Object.hasOwn(FLAGS_OF_COMMAND, name)) {
    throw usageError(
      `There is no command ${JSON.stringify(name)}.`,
      /\.([cm]?[jt]s|dtsx)$/i.test(name)
        ? `Write rowfuse run ${printable(name)}.`
        : didYouMean(name, [...Object.keys(FLAGS_OF_COMMAND), "infer", "import", "dtexec"]),
    );
  }
  if (file === undefined || extra.length > 0) throw usageError(`The command ${name} takes one file.`);
  return parsePipeline(name as keyof typeof FLAGS_OF_COMMAND, file, values);
}

function topicOf(name: string | undefined): HelpTopic | undefined {
  const all = { ...FLAGS_OF_COMMAND, infer: FILE_FLAGS, import: IMPORT_FLAGS };
  const found = Object.entries(all).find(([command]) => command === name);
  return found && { command: found[0], flags: found[1] };
}

function parsePipeline(name: keyof typeof FLAGS_OF_COMMAND, file: string, values: Flags): PipelineCommand {
  refuseOtherFlags(name, values, FLAGS_OF_COMMAND[name]);
  for (const flag of ["memory-limit", "job-size"] as const)
    if (/^[\d.]+$/.test(values[flag] ?? "")) throw usageError(`--${flag} needs a unit.`, `Write ${values[flag]}MB.`);
  if (values["no-checkpoint"] && values.checkpoint !== undefined)
    throw usageError("Give --checkpoint or --no-checkpoint, not both.");
  const options: RunOptions = {
    params: pairsOf("param", values.param),
    mapPaths: pairsOf("map-path", values["map-path"]),
    threads: wholeNumber("threads", values.threads),
    memoryLimit: values["memory-limit"],
    ...(name !== "bench" && {
      optimize: !values["no-optimize"],
      fsync: !values["no-fsync"],
      resume: values.resume,
      ifChanged: values["if-changed"],
      report: values.report,
      samples: wholeNumber("samples", values.samples),
      redis: redisOf(values.redis),
      shared: values.shared,
      queue: values.queue,
      jobSize: values["job-size"],
    }),
  };
  const { params: paramsFiles, fixed, restart, json, log, lineage, quiet } = values;
  const checkpoint = values["no-checkpoint"] ? (false as const) : values.checkpoint;
  const workflowOptions = { fixed, restart, checkpoint, concurrency: wholeNumber("concurrency", values.concurrency) };
  const connections = pairsOf("connection", values.connection);
  const shown = quiet ? (["warning", "error"] as const) : undefined;
  const own = {
    explanation: explanationOf(name === "explain" ? values : {}),
    preview: previewOf(values),
    bench: benchOf(values),
    stallSeconds: wholeNumber("stall-timeout", values["stall-timeout"]),
  };
  return { name, file, paramsFiles, connections, options, workflowOptions, json, log, lineage, shown, ...own };
}

/** A password on the command line is there for every user of the machine to see. */
function redisOf(given: string | undefined): string | undefined {
  if (!given?.startsWith("env:")) return given;
  const variable = given.slice("env:".length);
  const url = process.env[variable];
  if (url === undefined) throw usageError(`The environment variable ${variable} is not set.`);
  return url;
}

function explanationOf({ code, json, mermaid, html, distributed }: Flags): PipelineCommand["explanation"] {
  const [format, other] = Object.entries({ json, mermaid, html }).flatMap(([name, given]) =>
    given === undefined ? [] : name,
  );
  if (other !== undefined) throw usageError(`Give --${format} or --${other}, not both.`);
  return { code, distributed, format: format as "json" | undefined, page: html };
}

function previewOf({ task, allow, step, output, rows }: Flags): PipelineCommand["preview"] {
  if (Number(rows) === 0) throw usageError("--rows takes a number from 1.");
  return { task, allow, step, output, rows: wholeNumber("rows", rows) };
}

function benchOf({ task, allow, runs, plan, save, baseline, threshold }: Flags): PipelineCommand["bench"] {
  if (threshold !== undefined && !/^\d+(\.\d+)?%?$/.test(threshold))
    throw usageError(`--threshold takes a percentage, not ${JSON.stringify(threshold)}.`);
  const percent = threshold === undefined ? undefined : Number.parseFloat(threshold);
  return { task, allow, runs: wholeNumber("runs", runs), plans: plan, save, baseline, threshold: percent };
}

function parseInfer([kind, connection, ...extra]: string[], values: Flags): Command {
  if (kind !== undefined && connection === undefined && (values.table ?? values.query) === undefined) {
    refuseOtherFlags("infer", values, FILE_FLAGS);
    const { delimiter, encoding, sheet, row } = values;
    const header = values["no-header"] ? false : undefined;
    const xsd = values["no-xsd"] ? (false as const) : values.xsd;
    const request = {
      delimiter: delimiter?.replace("\\t", "\t"),
      header,
      encoding,
      skipRows: wholeNumber("skip-rows", values["skip-rows"]),
      skipFooter: wholeNumber("skip-footer", values["skip-footer"]),
      sheet,
      row,
      xsd,
    };
    return { name: "inferFile", file: kind, request };
  }
  const dialect = DIALECTS.find((name) => name.toLowerCase() === kind?.toLowerCase());
  if (dialect === undefined || connection === undefined || extra.length > 0) {
    const example = "Write rowfuse infer postgres env:DATABASE_URL --table orders.";
    throw usageError(`The command infer takes a file, or one of ${DIALECTS.join(", ")}, then a connection.`, example);
  }
  refuseOtherFlags("infer", values, DATABASE_FLAGS);
  const { table, query } = values;
  if ((table === undefined) === (query === undefined)) throw usageError("The command infer takes --table or --query.");
  return { name: "infer", dialect, connection, subject: table === undefined ? { query: query as string } : { table } };
}
