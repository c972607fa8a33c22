import { lstat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Replacement } from "./intent-record.js";

/** The number of a step that writes many files. Undefined for a destination. */
export type Writer = number | undefined;

/** What a commit is already going to put at a path, or in its way. */
interface Claim {
  readonly kind: "file" | "folder" | "file above";
  /** As its writer spelled it. */
  readonly path: string;
  readonly writer: Writer;
}

const folded = (path: string) => path.normalize().toLowerCase();

/** The files and folders that one commit makes, by real path. A staged file is not at its path yet, so only this knows. */
export class TargetClaims {
  readonly #files = new Map<string, Writer>();
  readonly #folders = new Map<string, Writer>();
  readonly #firstSpellings = new Map<string, Replacement>();

  addFile(file: Replacement, writer: Writer): void {
    this.#files.set(file.target, writer);
    const key = folded(file.target);
    if (!this.#firstSpellings.has(key)) this.#firstSpellings.set(key, file);
  }

  addFolder(path: string, writer: Writer): void {
    this.#folders.set(path, writer);
  }

  async find(target: string): Promise<Claim | undefined> {
    if (this.#folders.has(target)) return { kind: "folder", path: target, writer: this.#folders.get(target) };
    for (let at = target; at !== dirname(at); at = dirname(at)) {
      const path = this.#files.has(at) ? at : await this.#otherSpellingOf(at);
      if (path !== undefined)
        return { kind: at === target ? "file" : "file above", path, writer: this.#files.get(path) };
    }
    return undefined;
  }

  /** A folder ignores case if the file staged in it also answers to its name in capitals. */
  async #otherSpellingOf(path: string): Promise<string | undefined> {
    const file = this.#firstSpellings.get(folded(path));
    if (file === undefined) return undefined;
    const inCapitals = join(dirname(path), basename(file.staged).toUpperCase());
    return (await lstat(inCapitals).catch(() => false)) ? file.target : undefined;
  }
}
