// How a worker knows that a task's paths and addresses mean on its machine what they mean on the submitter's.
import { hash } from "node:crypto";
import { stat } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, resolve } from "node:path";
import type { Database } from "../../../runtime/databases/database.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";
import { isLoopback } from "../shipping.js";
import { isProgram } from "./confinement.js";
import { type ErrandPlan, settingsOfErrand } from "./errand-settings.js";

/** By what a worker lacks if its own differs. Any is undefined where it does not matter. */
export interface Landmarks {
  readonly server?: string;
  readonly machine?: string;
  readonly files?: string;
  readonly user?: number;
  /** The paths that `files` is about. */
  readonly anchors: readonly string[];
}

const DIFFERENCES: Readonly<Record<Exclude<keyof Landmarks, "anchors">, string>> = {
  server: "its settings lead to another server, user or set of options",
  machine: "a loopback address is another machine there",
  files: "it does not see the same files",
  user: "it runs as another user",
};

/**
 * Undefined if the task has a file that is not on the file system of the shared folder, and so may be this machine's own.
 * @param places Where relative paths start, and a folder within the shared one.
 * @param anchors The submitter's. Another task may since have made a folder that is nearer to a path.
 */
export async function landmarksOf(
  plan: ErrandPlan,
  values: Resolver,
  database: Database | undefined,
  places: { readonly folder: string; readonly shared: string },
  anchors?: readonly string[],
): Promise<Landmarks | undefined> {
  const paths = localPathsOf(plan).map((path) => resolve(places.folder, String(values.resolve(path))));
  const [shared, ...entries] = await Promise.all([places.shared, ...paths].map(nearestEntry));
  if (entries.some(({ dev }) => dev !== shared.dev)) return undefined;
  const anchored = anchors ? await Promise.all(anchors.map(nearestEntry)) : entries;
  const { own, login } = settingsOfErrand(plan);
  const server = database?.title ?? (login && withoutPassword(values.resolve(login.url)));
  const address = server ?? String(values.resolve((own as { url?: unknown }).url));
  return {
    // An address or a user's name may be sensitive.
    server: server && hash("sha256", `${server} ${database?.role} ${values.resolve(login?.user)}`),
    machine: plan.action.kind !== "script" && isLoopback(address) ? hostname() : undefined,
    // Machines number their mounts as they like, but agree on the numbers of files.
    files: anchored.map(({ ino }) => ino).join(),
    anchors: anchored.map(({ path }) => path),
    user: paths.length > 0 ? process.getuid?.() : undefined,
  };
}

export function differenceOf(own: Landmarks | undefined, submitters: Landmarks): string | undefined {
  if (own === undefined) return DIFFERENCES.files;
  const names = Object.keys(DIFFERENCES) as (keyof typeof DIFFERENCES)[];
  const differing = names.find((name) => own[name] !== submitters[name]);
  return differing && DIFFERENCES[differing];
}

/** Nothing can tell which files a program uses. */
function localPathsOf(plan: ErrandPlan): unknown[] {
  if (plan.action.kind !== "operation" || isProgram(plan)) return [];
  const { verb, path, to, local, attachments = [] } = plan.action.settings() as Record<string, unknown>;
  const isAddresses = plan.action.family === "mail";
  const target = isAddresses || verb === "renameFile" ? undefined : to;
  return [path, target, local, attachments].flat().filter((setting) => setting !== undefined);
}

/** A path may be a pattern, or what is yet to be made. */
function nearestEntry(path: string): Promise<{ path: string; dev: bigint; ino: bigint }> {
  return stat(path, { bigint: true }).then(
    ({ dev, ino }) => ({ path, dev, ino }),
    (error) => (path === dirname(path) ? Promise.reject(error) : nearestEntry(dirname(path))),
  );
}

function withoutPassword(url: unknown): string {
  return Object.assign(new URL(String(url)), { password: "" }).href;
}
