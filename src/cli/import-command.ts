import { join } from "node:path";
import { RowfuseError } from "../../dsl/errors.js";
import { printable } from "../../dsl/wording.js";
import { convert } from "../dtsx/convert.js";
import { messageOf } from "../dtsx/findings.js";
import { refuseChanges, writeFiles } from "../dtsx/output-folder.js";
import { markdownOf, type PackageReport, REPORT_FILE, reportOf, summaryOf } from "../dtsx/report.js";
import { examine } from "../run/workflow/examine.js";
import type { ImportCommand } from "./commands.js";
import { ConfigurationTables } from "./configuration-tables.js";
import { convertInOrder, type Load } from "./convert-packages.js";
import { jsonText } from "./summary.js";
import { usageError } from "./usage.js";

const EXIT_CODES = { converted: 0, unreadable: 1, unfinished: 3 };

export async function importCommand({ path, out, json, overwrite, connections }: ImportCommand): Promise<string> {
  // An import connects only to where it is told to.
  const tables = new ConfigurationTables(connections, (name) => Object.hasOwn(connections, name));
  const conversion = await convertInOrder({
    convert: (links) => tables.around((entries) => convert(path, links, entries)),
    wanted: ({ packages }) => packages.map(({ module }) => module),
  });
  if (conversion.files.size === 0 && conversion.errors.length === 1) throw conversion.errors[0];
  const idle = Object.keys(connections).find((name) => !tables.parameters.has(name));
  if (idle !== undefined)
    throw usageError(
      `No configuration is read through a connection ${JSON.stringify(idle)}.`,
      "Give --connection for the others to each run.",
    );
  if (!overwrite) await refuseChanges(out, conversion.files);
  await writeFiles(out, conversion.files);
  const packages = [];
  for (const each of conversion.packages) packages.push(await checked(each, conversion.load));
  const report = reportOf(packages, conversion.notes);
  await writeFiles(out, new Map([[REPORT_FILE, markdownOf(report)]]));
  for (const { message } of conversion.errors) process.stderr.write(`rowfuse: ${message}\n`);
  process.exitCode =
    EXIT_CODES[(["unreadable", "unfinished"] as const).find((status) => report.totals[status] > 0) ?? "converted"];
  return json ? jsonText(report) : `${summaryOf(report)}. See ${printable(join(out, REPORT_FILE))}.\n`;
}

/** SSIS allows some things that rowfuse refuses, such as two tasks that race for one file. Those are items too. */
async function checked(report: PackageReport, load: Load): Promise<PackageReport> {
  try {
    if (report.module) await examine((await load(report.module)).task, {});
    return report;
  } catch (error) {
    if (!(error instanceof RowfuseError)) throw error;
    if (error.code === "missing_driver") return report;
    const where = [(error as { task?: string }).task, error.step].filter(Boolean).join("/") || "package";
    const item = { kind: "invalid", where, message: messageOf(error), disabled: false, files: [] } as const;
    return { ...report, status: "unfinished", items: [...report.items, item] };
  }
}
