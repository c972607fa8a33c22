// Each family of operations loads only when it is used.
import type { Operation } from "../../../dsl/workflow/actions.js";
import type { Resolver } from "../values/resolver.js";
import type { Perform } from "./operation.js";

/** A family's `prepare` checks settings and loads packages. It touches nothing, so `check` calls it too. */
type Family = { prepare(settings: never): Promise<Perform> };

const FAMILIES: Record<Operation["family"], () => Promise<Family>> = {
  fileSystem: () => import("./file-system/file-system.js"),
  process: () => import("./process.js"),
  mail: () => import("./mail.js"),
  remoteFiles: () => import("./remote/remote-files.js"),
  download: () => import("./download.js"),
};

export async function prepareOperation({ family, settings }: Operation, values: Resolver): Promise<Perform> {
  const { prepare } = await FAMILIES[family]();
  return prepare(values.resolveAll(settings()) as never);
}
