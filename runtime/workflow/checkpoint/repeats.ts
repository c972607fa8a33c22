// Whether starting again would do twice what an unfinished run has done. When in doubt, it would.
import { lstat } from "node:fs/promises";
import { ignoreMissing } from "../../commit/file-system.js";
import { MASK } from "../../values/secrets.js";
import { covers, isFolder, isPattern, placeOf, titleOf } from "../touches.js";
import type { Effect } from "./effects.js";
import { type Key, namesIn } from "./progress.js";

/** What one task did, in the order that tasks finished. */
export interface Deed {
  readonly task: Key;
  readonly effects: readonly Effect[];
  /** False if it may have done only some of that, or none. */
  readonly isSure: boolean;
}

interface Repeat {
  readonly task: Key;
  /** As in "added rows to the table orders". */
  readonly words: string;
}

/** Whether the workflow, as it is now, has the first task clear a place whenever the second runs, and before it. */
export type ClearsFirst = (clearer: Key, adder: Key, place: string) => Promise<boolean>;

const clears = ({ does }: Effect) => does === "replaces" || does === "empties";

export async function repeatsAmong(deeds: readonly Deed[], clearsFirst: ClearsFirst): Promise<Repeat[]> {
  const files = new Files(deeds);
  /** By place: the first task that added to it since it was cleared. */
  const repeats = new Map<string, Repeat & { readonly effect: Effect }>();
  const clearers: Clearers = new Map();
  const revised = new Set<string>();

  async function isClearedFirst(adder: Key, effect: Effect): Promise<boolean> {
    const places = [placeOf(effect), ...files.emptiedAround(effect).map((name) => placeOf({ name }))];
    for (const place of places) {
      for (const clearer of clearers.get(place)?.values() ?? [])
        if (await clearsFirst(clearer, adder, place)) return true;
    }
    return false;
  }

  for (const [index, { task, effects, isSure }] of deeds.entries()) {
    const recurs = await files.wouldRecur(effects, index);
    for (const effect of effects) {
      const { does, name } = effect;
      const place = placeOf(effect);
      if (clears(effect) && recurs) noteClearer(clearers, place, task);
      if (clears(effect) && isSure) {
        repeats.delete(place);
        if (isFolder(effect)) for (const [other] of repeats) if (other.startsWith(place)) repeats.delete(other);
      }
      if (!recurs) continue;
      files.noteMaking(effect);
      const adds = does === "adds" || (does === "revises" && revised.has(place));
      if (does === "revises") revised.add(place);
      if (repeats.has(place) || !(does === "acts" || (adds && !(await isClearedFirst(task, effect))))) continue;
      repeats.set(place, {
        task,
        effect,
        words: (adds ? `added rows to ${titleOf(effect)}` : name) + (isSure ? "" : ", or began to"),
      });
    }
  }
  const standing: Repeat[] = [];
  for (const { effect, ...repeat } of repeats.values()) if (!(await isDeleted(effect))) standing.push(repeat);
  return standing;
}

/** By place, and then by task, with the last pass in which it did. */
type Clearers = Map<string, Map<string, Key>>;

function noteClearer(clearers: Clearers, place: string, task: Key): void {
  const path = JSON.stringify(namesIn(task));
  clearers.set(place, (clearers.get(place) ?? new Map<string, Key>()).set(path, task));
}

const isMissing = async (path: string) =>
  (await lstat(path)
    .catch(ignoreMissing)
    .catch(() => true)) === undefined;

/** Whether the file that got the rows, which may be a SQLite database, has been deleted since. */
async function isDeleted({ does, database, name }: Effect): Promise<boolean> {
  const file = database === undefined ? does !== "acts" && name : /^SQLite (.*)/s.exec(database)?.[1];
  return typeof file === "string" && !file.includes(MASK) && isMissing(file);
}

/** Which files a new run would find again. */
class Files {
  /** By path, or by folder: the last deed that took it away. */
  readonly #removals = new Map<string, number>();
  readonly #folders: string[];
  /** What a new run would make again, as a download would. */
  readonly #made = new Set<string>();
  readonly #madePatterns = new Set<string>();

  constructor(deeds: readonly Deed[]) {
    for (const [index, { effects }] of deeds.entries()) {
      for (const { does, name, database } of effects)
        if (does === "empties" && database === undefined) this.#removals.set(name, index);
    }
    this.#folders = [...this.#removals.keys()].filter((name) => isFolder({ name }));
  }

  /** A task is not done again if its pass's file is gone, or all the files that its rows came from. */
  async wouldRecur(effects: readonly Effect[], index: number): Promise<boolean> {
    const named = (kind: Effect["does"]) => effects.filter(({ does }) => does === kind).map(({ name }) => name);
    for (const path of named("serves")) if (await this.#isGone(path, index)) return false;
    const loaded = named("loads");
    for (const path of loaded) if (!(await this.#isGone(path, index))) return true;
    return loaded.length === 0;
  }

  noteMaking(effect: Effect): void {
    const { does, name, database, from } = effect;
    if (database !== undefined || !["adds", "changes", "replaces"].includes(does)) return;
    // What was moved here comes again only if its source does.
    const comesAgain = from === undefined || this.#isMade(from) || (isFolder({ name: from }) && this.#isMadeIn(from));
    if (comesAgain) (isPattern(effect) ? this.#madePatterns : this.#made).add(name);
  }

  emptiedAround({ name, database }: Pick<Effect, "name" | "database">): string[] {
    return database === undefined ? this.#folders.filter((folder) => covers(folder, name)) : [];
  }

  /** A file that has taken the name of one that the run took away is a new one. */
  async #isGone(path: string, since: number): Promise<boolean> {
    if (this.#isMade(path)) return false;
    const names = [path, ...this.emptiedAround({ name: path })];
    return names.some((name) => (this.#removals.get(name) ?? -1) >= since) || isMissing(path);
  }

  #isMade(path: string): boolean {
    return this.#made.has(path) || [...this.#madePatterns].some((pattern) => covers(pattern, path));
  }

  #isMadeIn(folder: string): boolean {
    return [...this.#made, ...this.#madePatterns].some((name) => covers(folder, name));
  }
}
