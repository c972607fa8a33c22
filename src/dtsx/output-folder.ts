import { lstat, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { RunError } from "../../dsl/errors.js";
import { writeFailure } from "../../runtime/connectors/output-file.js";
import { REPORT_FILE, REPORT_HEADING } from "./report.js";

/**
 * Someone may have finished a module by hand, so nothing is written if a file that differs would be replaced. Only an
 * earlier import's report may be.
 */
export async function refuseChanges(folder: string, files: ReadonlyMap<string, string>): Promise<void> {
  async function refuseUnless(name: string, mayGo: (old: string) => boolean): Promise<void> {
    const file = join(folder, name);
    if (await readFile(file, "utf8").then(mayGo, () => true)) return;
    const reason = "The file is there already, and differs from what would be written.";
    throw new RunError({
      code: "file_exists",
      reason,
      file,
      hint: "Give another --out, or --overwrite to replace it.",
    });
  }
  for (const [name, text] of files) await refuseUnless(name, (old) => old === text);
  await refuseUnless(REPORT_FILE, (old) => old.startsWith(REPORT_HEADING));
}

/** Links within the folder are not followed. */
export async function writeFiles(folder: string, files: ReadonlyMap<string, string>): Promise<void> {
  for (const [name, text] of files) await writeInside(folder, name, text).catch(writeFailure(join(folder, name)));
}

async function writeInside(folder: string, name: string, text: string): Promise<void> {
  for (let within = dirname(name); within !== "."; within = dirname(within)) {
    if ((await lstat(join(folder, within)).catch(() => undefined))?.isSymbolicLink())
      throw new Error(`${within} is a link.`);
  }
  const file = join(folder, name);
  await mkdir(dirname(file), { recursive: true });
  await rm(file, { force: true });
  await writeFile(file, text, { flag: "wx" });
}
