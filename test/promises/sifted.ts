import { collect, csv, source } from "rowfuse";
import { briefly, listsOf } from "../runtime/reading.ts";
import { folderWith } from "../support/folder.ts";

/** The good rows and the rejects of a CSV file, under the default tuning. */
export async function sifted(contents, columns, options = {}) {
  const { cwd } = folderWith({ "in.csv": contents });
  const flow = source(csv("in.csv", columns, options), { onError: "redirect" });
  return { rows: listsOf(await collect(flow, { cwd })), rejects: briefly(await collect(flow.errors, { cwd })) };
}
