import { resolve } from "node:path";
import { CompileError, RunError } from "../../../dsl/errors.js";
import { resolveTarget } from "../../commit/resolve-target.js";
import type { OutputPlace } from "../../connectors/output-file.js";
import type { FuzzyIndex } from "../../fuzzy/fuzzy-index.js";
import { showValue } from "../../values/problem.js";
import type { OperatorServices } from "../operator.js";
import type { Entries } from "./entries.js";
import type { FuzzyLookupSettings } from "./settings.js";

/** The saved index if it is of these entries. Otherwise a new one, which takes the saved one's place. */
export async function referenceIndexOf(
  entries: Entries,
  settings: FuzzyLookupSettings,
  services: OperatorServices,
): Promise<FuzzyIndex> {
  const name = services.using.index;
  if (name === undefined) return entries.buildIndex();
  if (typeof name !== "string" || name === "")
    throw new CompileError({
      code: "invalid_option",
      reason: `The index cannot be ${showValue(name)}.`,
      hint: "Give a file's path.",
    });
  const { loadIndex, saveIndex } = await import("../../fuzzy/index-file.js");
  const place = { name, path: resolve(services.folder, name) };
  await refuseShared(place, entries, services);
  const origin = {
    fingerprint: await entries.fingerprint(),
    entryCount: entries.count,
    columnCount: settings.fuzzy.length,
  };
  const saved = await loadIndex(origin, place, entries.memory);
  if (typeof saved !== "string") return saved;
  if (saved !== "missing" && settings.staleIndex === "fail") {
    const reason =
      saved === "stale" ? "The index was made of other values, or with other delimiters." : "The index is damaged.";
    throw new RunError({
      code: "stale_index",
      reason,
      file: name,
      hint: 'Delete the file, or set staleIndex: "refresh".',
    });
  }
  const index = await entries.buildIndex();
  if (!services.isDry) await saveIndex(index, origin, place, services.files);
  return index;
}

async function refuseShared({ name, path }: OutputPlace, owner: object, { files }: OperatorServices): Promise<void> {
  const isTaken =
    (await files.jointly(path, () => owner)) !== owner || (await files.claims.find(await resolveTarget(path)));
  if (!isTaken) return;
  const reason = "Another step of the flow has the index's file too.";
  throw new RunError({ code: "shared_destination", reason, file: name, hint: "Give the index a path of its own." });
}
