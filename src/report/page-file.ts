import { resolve } from "node:path";
import { FileCommit } from "../../runtime/commit/file-commit.js";
import { openOutput, writeFailure } from "../../runtime/connectors/output-file.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { isDevice } from "../../runtime/workflow/targets.js";
import { recover } from "../run/recover.js";

interface PageFile {
  /** Replaces the file, whole. */
  write(page: string): Promise<void>;
  abandon(): Promise<void>;
}

/** Finds out at once whether the page can be written. Its name must say what it is, so that a slip cannot replace a pipeline or data. */
export async function openPage(option: string, name: unknown, folder: string): Promise<PageFile> {
  if (typeof name !== "string" || !(/\.(html?|report\.json)$/i.test(name) || isDevice(name)))
    throw invalidOption(option, name, "Give a file whose name ends with .html.");
  const files = new FileCommit({ fsync: false });
  const path = resolve(folder, name);
  const abandon = () => files.abort();
  const abandoning = (error: unknown) => abandon().then(() => Promise.reject(error));
  await recover([path]);
  const file = await openOutput(files, { name, path }).catch(abandoning);
  return {
    abandon,
    async write(page) {
      await file.write(Buffer.from(page)).catch(abandoning);
      await files.commit().catch(writeFailure(name));
    },
  };
}
