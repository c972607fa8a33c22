// What the tasks that work on files, programs and servers have in common. Each family loads only when it is used.
import type { Operation } from "../../../dsl/workflow/actions.js";
import type { Ref } from "../../../dsl/workflow/ref.js";
import type { TaskPlan } from "../plan.js";
import type { TaskRun } from "../task-run.js";
import type { Resolver } from "../values/resolver.js";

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

export function contextOf(task: TaskRun): OperationContext {
  const { job, scope, conditions } = task;
  const { progress } = scope.place;
  const { secrets } = scope.inputs;
  return {
    folder: job.folder,
    fsync: job.fsync,
    signal: conditions.signal,
    log: (message) => task.emit({ type: "message", message }),
    warn: (message) => task.warn("warning", message),
    willWrite: async (file, exists) =>
      job.overwrites.check(scope, (task.plan as TaskPlan<"operation">).action.target, file, { exists }),
    conceal: (secret) => secrets.add(secret),
    async claim(name) {
      progress.claim(secrets.mask(name));
      if (conditions.records === "all") await job.checkpoint?.add({ task: progress.key, claim: secrets.mask(name) });
    },
    hasClaimed: (name) =>
      [progress.claims, job.footprints.claimsFor(scope)].some((claims) => claims.has(secrets.mask(name))),
  };
}
