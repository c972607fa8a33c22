import type { Effect } from "./checkpoint/effects.js";
import { type Key, namesIn } from "./checkpoint/progress.js";
import { covers, isFolder } from "./touches.js";

/** With a path after it, the claim of a task that has refused to take a changed file away. */
export const CHANGED = "changed ";

/** Says that a file was loaded, or one in a folder, or that it was the one with this identity. */
export const loadedClaim = (path: string, identity = ""): string => `loaded ${identity} ${path}`;

/** The files that a run's data flows have read, as they were then, until the run itself writes or removes them. */
export class LoadedFiles {
  readonly #files = new Map<string, { readonly acts: number; readonly byTask: Map<string, string> }>();
  /** How many scripts and programs have run. One may have made a new file for the next flow. */
  #acts = 0;

  note(task: Key, effects: readonly Effect[]): void {
    const reader = JSON.stringify(namesIn(task));
    for (const { does, name, database, identity } of effects) {
      if (database !== undefined || does === "serves") continue;
      if (does === "acts") this.#acts++;
      else if (identity === undefined) this.forget(name);
      else {
        const known = this.#files.get(name);
        const byTask = known?.acts === this.#acts ? known.byTask : new Map<string, string>();
        this.#files.set(name, { acts: this.#acts, byTask: byTask.set(reader, identity) });
      }
    }
  }

  forget(name: string): void {
    for (const path of this.#pathsAt(name)) this.#files.delete(path);
  }

  /**
   * As claims, they are plain data that a task has wherever it runs.
   * @param name A file, or a folder with a separator at its end.
   */
  claimsAt(name: string): string[] {
    return this.#pathsAt(name).flatMap((path) => {
      const [identity, ...others] = new Set(this.#files.get(path)?.byTask.values());
      if (identity === undefined) return [];
      // If two flows found different files there, one of them has missed whichever is there now.
      return [loadedClaim(name), loadedClaim(path), ...(others.length === 0 ? [loadedClaim(path, identity)] : [])];
    });
  }

  #pathsAt(name: string): string[] {
    return isFolder({ name }) ? [...this.#files.keys()].filter((path) => covers(name, path)) : [name];
  }
}
