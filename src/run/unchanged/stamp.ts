// The record of a flow's last run. To lose one only costs a run, so one that cannot be read counts as none.
import { hash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { StepReport } from "../report.js";
import type { FileState } from "./file-states.js";

const VERSION = 1;

export interface Stamp {
  readonly definition: string;
  readonly inputs: readonly FileState[];
  readonly outputs: readonly FileState[];
  readonly steps: readonly StepReport[];
}

/** It goes by the outputs, so each pass of a loop, and each set of parameters that writes elsewhere, has its own. */
export const stampFileOf = (folder: string, flow: string, outputs: readonly string[]): string =>
  join(folder, ".rowfuse", `${hash("sha256", JSON.stringify([flow, outputs])).slice(0, 32)}.json`);

export async function readStamp(file: string): Promise<Stamp | undefined> {
  const stamp = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  return stamp?.version === VERSION && [stamp.inputs, stamp.outputs, stamp.steps].every(Array.isArray)
    ? stamp
    : undefined;
}

/** The flow has committed by now, so a stamp that cannot be written must not fail it. */
export async function writeStamp(file: string, stamp: Stamp): Promise<void> {
  const aside = `${file}.${randomUUID()}`;
  try {
    if (await mkdir(dirname(file), { recursive: true })) await writeFile(join(dirname(file), ".gitignore"), "*\n");
    await writeFile(aside, JSON.stringify({ version: VERSION, ...stamp }), { mode: 0o600 });
    await rename(aside, file);
  } catch {
    await rm(aside, { force: true }).catch(() => {});
  }
}
