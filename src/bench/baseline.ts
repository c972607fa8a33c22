// A benchmark's medians, saved for later runs to be held to.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { CompileError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import { FileCommit } from "../../runtime/commit/file-commit.js";
import { openOutput, writeFailure } from "../../runtime/connectors/output-file.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { BenchmarkError, type BenchmarkReport } from "./benchmark-report.js";

const FORMAT = "rowfuse baseline";
const VERSION = 1;

interface Baseline {
  readonly file: string;
  readonly name: string;
  readonly rows: number;
  /** Milliseconds, by plan. */
  readonly medians: Readonly<Record<string, number>>;
}

function refuse(file: string, reason: string, hint: string): never {
  throw new CompileError({ code: "invalid_baseline", reason, hint, file });
}

const SAVE_AGAIN = "Save a new one with --save, or { save }.";

/** Undefined if there is no such file. */
async function contentsOf(option: string, file: unknown, folder: string): Promise<Record<string, unknown> | undefined> {
  if (typeof file !== "string" || file === "") throw invalidOption(option, file, "Give a file's path.");
  const bytes = await readFile(resolve(folder, file)).catch((error) =>
    error.code === "ENOENT"
      ? undefined
      : refuse(file, `The baseline cannot be read: ${error.message}`, "Check the path."),
  );
  try {
    return bytes && Object(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return {};
  }
}

export async function readBaseline(file: string, folder: string, name: string): Promise<Baseline> {
  const saved =
    (await contentsOf("baseline", file, folder)) ?? refuse(file, "The baseline does not exist.", SAVE_AGAIN);
  if (saved.format === FORMAT && Number(saved.version) > VERSION)
    refuse(file, "A later release of rowfuse saved the baseline.", "Upgrade, or save a new one.");
  const medians = Object.values(Object(saved.medians));
  const isWhole =
    Number.isInteger(saved.rows) && medians.length > 0 && medians.every((one) => typeof one === "number" && one > 0);
  if (saved.format !== FORMAT || !isWhole) refuse(file, "The file is not a baseline, or is damaged.", SAVE_AGAIN);
  if (saved.name !== name)
    refuse(file, `The baseline is of ${JSON.stringify(saved.name)}, not ${JSON.stringify(name)}.`, SAVE_AGAIN);
  return { ...(saved as unknown as Baseline), file };
}

/** Gives what saves a report there, unless the file is something else. */
export async function baselineWriter(
  file: string,
  folder: string,
): Promise<(report: BenchmarkReport) => Promise<void>> {
  const old = await contentsOf("save", file, folder);
  if (old !== undefined && old.format !== FORMAT)
    refuse(file, "The file is not a baseline, so it will not be replaced.", "Give another path, or delete it.");
  return async ({ name, rows, plans }) => {
    const medians = Object.fromEntries(plans.map(({ plan, medianMilliseconds }) => [plan, medianMilliseconds]));
    const text = `${JSON.stringify({ format: FORMAT, version: VERSION, name, rows, medians }, null, 2)}\n`;
    const files = new FileCommit({ fsync: true });
    try {
      await (await openOutput(files, { name: file, path: resolve(folder, file) })).write(Buffer.from(text));
      await files.commit().catch(writeFailure(file));
    } finally {
      await files.abort();
    }
  };
}

/** Times over other rows say nothing of each other. */
export function refuseOtherRows({ file, rows }: Baseline, now: number): void {
  if (rows !== now) refuse(file, `The baseline is of ${rows} rows, and the flow now reads ${now}.`, SAVE_AGAIN);
}

/** @param threshold How many percent slower a median may be. */
export function holdTo({ file, medians }: Baseline, measured: BenchmarkReport, threshold: number): BenchmarkReport {
  const plans = measured.plans.map((timing) => ({ ...timing, baselineMilliseconds: medians[timing.plan] }));
  const report = { ...measured, plans };
  const slower = plans.flatMap(({ plan, medianMilliseconds, baselineMilliseconds }) => {
    const percent = 100 * (medianMilliseconds / baselineMilliseconds - 1);
    return percent > threshold ? `${plan} by ${Math.ceil(percent)}%` : [];
  });
  if (slower.length === 0) return report;
  const reason = `Plans are more than ${threshold}% slower than their baseline: ${listed(slower)}.`;
  throw new BenchmarkError(
    { code: "too_slow", reason, file, hint: "If that is expected, save a new baseline." },
    report,
  );
}
