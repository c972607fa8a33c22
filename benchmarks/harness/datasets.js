import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { inBenchmarks } from "./paths.js";
import { runNode } from "./run-node.js";

const generators = {
  sales: "workloads/generate.mjs",
  shipments: "generators/shipments.js",
  events: "generators/events.js",
  readings: "generators/readings.js",
  contacts: "generators/contacts.js",
  names: "generators/names.js",
  workbook: "generators/workbook.js",
  "xml-orders": "generators/xml-orders.js",
};

/** The folder that holds a data set of this size. It is generated on first use. */
export function dataset(name, rows) {
  return cached(inBenchmarks(".data", `${name}-${rows}`), generators[name], String(rows));
}

/**
 * The folder that holds the same rows as `plainFolder` in another CSV dialect.
 * @param {"crlf" | "quoted"} dialect
 */
export function inDialect(plainFolder, dialect) {
  return cached(`${plainFolder}-${dialect}`, "generators/dialect.js", plainFolder, dialect);
}

function cached(folder, generator, ...generatorArguments) {
  if (existsSync(folder)) return folder;
  console.error(`generating ${folder}`);
  // Written aside, so that an interrupted generator never leaves a short data set in the cache.
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  runNode([inBenchmarks(generator), draft, ...generatorArguments]);
  renameSync(draft, folder);
  return folder;
}
