import { recoveryFailure } from "../../runtime/commit/doubt-marks.js";
import { recoverInterruptedCommits } from "../../runtime/commit/recovery.js";

export const pathsOf = (connectors: ReadonlyMap<unknown, { readonly paths: readonly string[] }>): string[] =>
  [...connectors.values()].flatMap(({ paths }) => paths);

/** Finishes any commit that a kill interrupted, so that this run reads and replaces whole sets of files. */
export async function recover(paths: readonly string[]): Promise<void> {
  await recoverInterruptedCommits(paths).catch((cause) => Promise.reject(recoveryFailure(cause)));
}
