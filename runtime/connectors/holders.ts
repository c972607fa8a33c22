// What recordsets and Arquero tables share: both are values in the program's memory.
import type { Holder } from "../../dsl/endpoints/holder.js";
import { RunError } from "../../dsl/errors.js";
import { counted } from "../../dsl/wording.js";
import type { FileCommit } from "../commit/file-commit.js";
import { heapLeft } from "../memory/heap-left.js";

/** A second step of one flow would replace the first one's rows. */
export function claim({ fillers }: Holder<unknown>, commit: FileCommit, noun: string): void {
  if (fillers.has(commit)) {
    const hint = "Join the flows with .unionAll().";
    throw new RunError({ code: "shared_destination", reason: `Another step fills the same ${noun}.`, hint });
  }
  fillers.add(commit);
}

/** A batch's values take several times its size as JavaScript's. */
const ROOM_A_BYTE = 16;
/** A list that grows is copied to one half as long again. */
const ROOM_A_VALUE = 12;

/**
 * Ends the run before Node would run out of memory and crash.
 * @param lists How many lists the rows are kept in.
 */
export function refuseFullHeap(noun: string, rows: number, batchBytes: number, lists = 1): void {
  if (heapLeft() > ROOM_A_BYTE * batchBytes + ROOM_A_VALUE * rows * lists) return;
  throw new RunError({
    code: "out_of_memory",
    reason: `The ${noun} holds all its rows in memory, and Node's heap is full after ${counted(rows, "row")}.`,
    hint: "Keep fewer rows or columns, write them to a raw() file, or give Node more with --max-old-space-size.",
  });
}
