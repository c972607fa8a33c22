// Follows what the tasks of one run do to files and tables.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import { RunError } from "../../dsl/errors.js";
import { areFiles } from "../../dsl/workflow/loop-items.js";
import { type InputFile, identityOf } from "../connectors/input-files.js";
import type { Changes } from "./checkpoint/changes.js";
import { EFFECTS, type Effect, type Effects, withoutSecrets } from "./checkpoint/effects.js";
import { commitsAsItRuns, noteLooseWork, outlastingRollback, type TaskAtWork } from "./checkpoint/loose-work.js";
import { CLASHED, Clashes, reasonOf } from "./clashes.js";
import { LoadedFiles } from "./loaded-files.js";
import { type Order, RACE_HINT, RACED, Races } from "./races.js";
import { withRealPaths } from "./real-paths.js";
import type { Services } from "./services.js";
import { type Touch, touchesOf } from "./touches.js";
import type { Resolver } from "./values/resolver.js";
import type { Scope } from "./values/scope.js";

/** One of a data flow's sources. */
export interface FlowInput {
  /** False if it is only looked up. */
  readonly givesRows: boolean;
  /** Whether it goes on from a state that commits with the flow, and so gives no row twice. */
  readonly isIncremental: boolean;
  /** Call once it has been probed. Empty if it reads no files. */
  files(): readonly InputFile[];
}

interface FollowedTask extends TaskAtWork {
  readonly job: TaskAtWork["job"] & { readonly services: Services };
  readonly changes: Changes;
}

export class Footprints {
  readonly loaded = new LoadedFiles();
  readonly clashes: Clashes;
  readonly #folder: string;
  readonly #order: Order;
  readonly #races: Races;
  readonly #inputs = new WeakMap<Resolver, readonly FlowInput[]>();
  readonly #claims = new WeakMap<Resolver, ReadonlySet<string>>();

  constructor(folder: string, order: Order) {
    this.#folder = folder;
    this.#order = order;
    this.#races = new Races(order);
    this.clashes = new Clashes(order);
  }

  /** Does the work of a task that is no container, or finds a loop's items. */
  async follow<Result>(task: FollowedTask, work: () => Promise<Result>): Promise<Result> {
    const { scope, plan } = task;
    if (plan.action.kind === "set") return work();
    const { touches, titled } = await this.#survey(task.job.services, scope);
    const reached = this.#order.mayOverlap(plan) ? withRealPaths(touches) : touches;
    await this.#refuseRace(task, reached);
    await this.#refuseClash(task, reached);
    const removed = touches.find(({ does, database }) => does === "empties" && database === undefined);
    const claims = removed && this.loaded.claimsAt(removed.name).map((claim) => scope.inputs.secrets.mask(claim));
    if (claims !== undefined) this.#claims.set(scope, new Set(claims));
    const find = () => effectsOf(titled, this.#inputs.get(scope) ?? []);
    const keep = (effects: readonly Effect[]) =>
      withoutSecrets([...this.#served(scope), ...effects], (text) => scope.canStore(text));
    const isKept = task.job.checkpoint !== undefined && touches.length > 0;
    const kept: Effects = { list: () => keep(find()) };
    if (isKept) task.changes.write(scope.place.progress, EFFECTS, kept);
    const begun = () => keep(effectsOf(titled, []));
    if (isKept && commitsAsItRuns(task)) await noteLooseWork(task, begun());
    try {
      const result = await work();
      const effects = find();
      this.loaded.note(scope.place.progress.key, effects);
      kept.list = isKept ? keep(effects) : [];
      if (isKept) await noteLooseWork(task, outlastingRollback(task, kept.list));
      return result;
    } catch (error) {
      kept.list = [];
      // A mail or an upload claims each part that it has done.
      if (isKept && scope.place.progress.claims.size > 0) await noteLooseWork(task, begun());
      throw error;
    } finally {
      this.#inputs.delete(scope);
    }
  }

  noteInputs(flow: Resolver, inputs: readonly FlowInput[]): void {
    this.#inputs.set(flow, inputs);
  }

  /** What a task is told of the loaded files that it is about to take away. */
  claimsFor(task: Resolver): ReadonlySet<string> {
    return this.#claims.get(task) ?? new Set();
  }

  /** What a task would do, in the words of a checkpoint. */
  async foresee(services: Services, scope: Scope): Promise<readonly Touch[]> {
    return (await this.#survey(services, scope)).titled;
  }

  /** Two logins may see different tables by one name. A checkpoint goes by titles, which outlast a new password. */
  async #survey(services: Services, scope: Scope) {
    const [identities, titles] = [new Map<DatabaseSpec, string>(), new Map<string | undefined, string>()];
    const databases = services.databasesOf(scope);
    // Whatever is wrong with a setting is for the task itself to report.
    for (const spec of scope.place.plan.databases) {
      const database = await databases.of(spec).catch(() => undefined);
      const [identity] = [...databases.all].find(([, other]) => other === database) ?? [];
      if (database === undefined || identity === undefined) continue;
      identities.set(spec, identity);
      titles.set(identity, scope.inputs.secrets.mask(database.title));
    }
    await databases.close();
    function settingOf(setting: unknown): unknown {
      try {
        return scope.resolve(setting);
      } catch {
        return undefined;
      }
    }
    const touches = touchesOf(scope.place.plan, {
      settingOf,
      textOf: settingOf,
      pathOf: (given) => resolve(this.#folder, given),
      isFolder: isFolderOnDisk,
      databaseOf: (spec) => identities.get(spec),
    });
    return { touches, titled: touches.map((touch) => ({ ...touch, database: titles.get(touch.database) })) };
  }

  async #refuseRace({ plan, job, scope }: FollowedTask, touches: readonly Touch[]): Promise<void> {
    const race = this.#races.add(plan, touches);
    if (race === undefined) return;
    const { reader, writer, title } = race;
    const isReader = reader === plan;
    // A resumed run would not see the reader, and would keep what that has made of the old rows.
    if (!isReader)
      await job.checkpoint?.add({
        task: [],
        claim: RACED + scope.inputs.secrets.mask(`${reader.path} read ${title} before ${writer.path} wrote it`),
      });
    const reason = isReader
      ? `It reads ${title} while ${writer.path} may be writing it.`
      : `It writes ${title} while ${reader.path} may be reading it.`;
    throw new RunError({ code: "unordered_read", reason, hint: RACE_HINT });
  }

  async #refuseClash({ plan, job, scope }: FollowedTask, touches: readonly Touch[]): Promise<void> {
    const clash = this.clashes.find(plan, touches);
    if (clash === undefined) return this.clashes.note(plan, touches);
    // A resumed run would not see the task that came first, and would let this one undo its work.
    const words = `${clash.undoer.path} and ${clash.other.path} were to write ${clash.title} in no order`;
    await job.checkpoint?.add({ task: [], claim: CLASHED + scope.inputs.secrets.mask(words) });
    throw new RunError({ code: "unordered_write", reason: reasonOf(clash, plan), hint: RACE_HINT });
  }

  *#served(task: Scope): Generator<Effect> {
    for (let scope: Scope | undefined = task; scope !== undefined; scope = scope.place.outer) {
      const { item, plan } = scope.place;
      if (item === undefined || plan.action.kind !== "forEach" || !areFiles(plan.action.items)) continue;
      const path = item.path as string;
      const local = plan.action.items.kind === "files" ? path : scope.inputs.paths.localOf(path);
      yield { does: "serves", name: resolve(this.#folder, local) };
    }
  }
}

function isFolderOnDisk(path: string): boolean | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return undefined;
  }
}

function effectsOf(touches: readonly Touch[], inputs: readonly FlowInput[]): Effect[] {
  const found = inputs.map((input) => ({ ...input, files: input.files() }));
  const giving = found.filter(({ givesRows }) => givesRows);
  const areAllFiles = giving.every(
    ({ files }) => files.length > 0 && files.every(({ version }) => version !== undefined),
  );
  const isIncremental = giving.length > 0 && giving.every((input) => input.isIncremental);
  const read = found.flatMap(({ files, givesRows }) =>
    files.flatMap(({ path, version }): Effect | Effect[] =>
      version === undefined
        ? []
        : { does: givesRows && areAllFiles ? "loads" : "reads", name: path, identity: identityOf(version) },
    ),
  );
  const done = touches.filter(({ does }) => does !== "reads");
  return [
    ...read,
    ...done.map((touch): Effect => (isIncremental && touch.does === "adds" ? { ...touch, does: "changes" } : touch)),
  ];
}
