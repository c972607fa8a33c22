// What an attempt at a script, a statement or an operation is told, and what it says.
import type { Diagnostic } from "../../../dsl/errors.js";
import type { Fetched } from "../../../runtime/databases/script-variables.js";
import type { Portable } from "../../../runtime/values/portable.js";
import type { Mark } from "../../../runtime/workflow/checkpoint/marks.js";
import type { Landmarks } from "./landmarks.js";

export interface Briefing {
  readonly landmarks: Landmarks;
  readonly fsync: boolean;
  readonly claims: ReadonlySet<string>;
  readonly commitId: string | undefined;
}

export interface Ending {
  /** As `host:pid`, unless it was lost. */
  readonly worker?: string;
  readonly warnings: readonly string[];
  readonly results?: Portable;
  readonly error?: Diagnostic;
  /** Why it could not do the task. It has changed nothing. */
  readonly excuse?: string;
}

/** Its variable is given by its place among those that the statement sets. */
type FetchedValue = Omit<Fetched, "variable"> & { readonly variable: number };

export type Letter =
  /** Asks to be the one attempt that has any effect. */
  | { readonly kind: "begin" }
  /** So does this, for a statement that has yet to commit. */
  | {
      readonly kind: "accept";
      readonly rows: Portable;
      readonly fetched: readonly FetchedValue[];
      readonly mark?: Mark;
    }
  | { readonly kind: "claim"; readonly name: string }
  | { readonly kind: "willWrite"; readonly file: string; readonly exists: boolean }
  | { readonly kind: "log"; readonly message: string }
  | { readonly kind: "end"; readonly ending: Ending };
