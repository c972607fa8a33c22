// What the tasks that work on files, programs and servers have in common.
import type { Ref } from "../../../dsl/workflow/ref.js";

/** Settings with a value in place of each Ref. Loaders do not check types, so each is still to be checked. */
export type Resolved<Settings> =
  Settings extends Ref<infer Value>
    ? Value
    : Settings extends Uint8Array
      ? Settings
      : Settings extends object
        ? { readonly [Name in keyof Settings]: Resolved<Settings[Name]> }
        : Settings;

export interface OperationContext {
  /** Where relative paths start. */
  readonly folder: string;
  readonly fsync: boolean;
  /** When it is aborted, the work must stop, clean up, and throw. */
  readonly signal: AbortSignal;
  log(message: string): void;
  warn(message: string): void;
  /** Keeps a text, such as a password, out of every message and log from now on. */
  conceal(secret: string): void;
  /** Notes that this task is about to make something, so that a retry or a resumed run can tell that it is its own. */
  claim(name: string): Promise<void>;
  /** It also holds for what the run says of the files that it has loaded. */
  hasClaimed(name: string): boolean;
  /** Call before writing a file. It fails if that would replace what another pass of a loop wrote. */
  willWrite(file: string, exists: boolean): Promise<void>;
}

/** Does the work, and gives the task's results. It throws a RunError. */
export type Perform = (context: OperationContext) => Promise<object | undefined>;
