// A checkpoint file: a header, then entries, as lines of JSON. docs/checkpoints.md defines it.
import { RunError } from "../../../dsl/errors.js";
import type { PreparedFile } from "../../commit/file-commit.js";
import type { Execution } from "../values/inputs.js";
import type { Finished, Key, Progress, StoredValue } from "./progress.js";

export const FORMAT = "rowfuse checkpoint";
export const VERSION = 1;

export interface Header {
  readonly format: typeof FORMAT;
  readonly version: number;
  readonly workflow: string;
  readonly execution: Execution;
  /** Hashes of its definition, of each task's by its path, and of each parameter that is not sensitive. */
  readonly definition: string;
  readonly tasks: Readonly<Record<string, string>>;
  readonly parameters: Readonly<Record<string, string>>;
  /** Absent if it was written before tasks noted their effects. */
  readonly hasEffects?: true;
}

export interface Commit {
  readonly id: string;
  /** A database without a table could not be given a mark. */
  readonly databases: readonly { readonly task: Key; readonly title: string; readonly table?: readonly string[] }[];
  readonly file?: PreparedFile;
}

export interface Entry extends Partial<Finished> {
  readonly task?: Key;
  readonly values?: readonly StoredValue[];
  readonly claim?: string;
  /** The entry counts only if this commit took place. */
  readonly commit?: Commit;
  /** The id of a commit that did. */
  readonly confirms?: string;
}

/** Takes over what an entry says. */
export function apply({ task, values = [], claim, outcome, errors, awaitsHandlers }: Entry, root: Progress): void {
  for (const [key, slot, stored] of values) root.at(...key).cells.set(slot, { stored });
  if (claim !== undefined) root.at(...(task as Key)).claim(claim);
  if (outcome !== undefined) root.at(...(task as Key)).finish({ outcome, errors, awaitsHandlers });
}

/** Fields that say nothing are left out. */
export function lineOf(entry: Header | Entry): string {
  const said = Object.entries(entry).filter(([, value]) => value && !(Array.isArray(value) && value.length === 0));
  return `${JSON.stringify({ ...("task" in entry && { task: entry.task }), ...Object.fromEntries(said) })}\n`;
}

/** A last line that has no end was being written when its run died, and does not count. */
export function parseCheckpoint(text: string, file: string): { header: Header; entries: Entry[] } {
  const refuse = (
    reason: string,
    hint = "To start again, whatever the earlier run did, add --restart or { restart: true }.",
  ): never => {
    throw new RunError({ code: "invalid_checkpoint", reason, hint, file });
  };
  const [header, ...entries] = text.split("\n").slice(0, -1).map(parsed);
  if (header?.format !== FORMAT) refuse("The file is not a checkpoint.", "Give another path, or remove the file.");
  if (header?.version !== VERSION) {
    refuse(
      `The checkpoint has format version ${header?.version}, and this rowfuse reads version ${VERSION}.`,
      "Use the rowfuse that wrote it.",
    );
  }
  const damaged = entries.findIndex((entry) => !Array.isArray(entry?.task ?? entry?.values));
  if (damaged >= 0 || typeof header?.execution?.id !== "string")
    refuse(`Line ${damaged + 2} of the checkpoint is damaged.`);
  return { header: header as Header, entries: entries as Entry[] };
}

function parsed(line: string): Partial<Header & Entry> | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}
