// How an attempt at a task talks with its workflow, which alone has the checkpoint and knows of other attempts. What
// they say can quote data, so it goes by files in the task's folder, not by Redis.
import { randomUUID } from "node:crypto";
import { readdir, rename, unlink } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Diagnostic, diagnosticOf, RowfuseError, RunError } from "../../../dsl/errors.js";
import { failStaging } from "../../../runtime/spread/shared-files.js";
import { readShared, writeShared } from "../orders.js";

const LETTER = /^([\w-]+)\.(\d+)\.(ask|tell)$/;
const LONGEST_PAUSE_MILLISECONDS = 100;

/** The longer a silence has lasted, the less often it is worth looking. */
const pauseAfter = (since: number) => Math.min(LONGEST_PAUSE_MILLISECONDS, 1 + (performance.now() - since) / 8);

/** A network file system may remember that a name was missing, but looks afresh at a folder that is listed. */
const list = (folder: string) => readdir(folder).catch(failStaging);

async function post(path: string, contents: unknown): Promise<void> {
  await writeShared(`${path}.aside`, contents);
  await rename(`${path}.aside`, path).catch(failStaging);
}

/** Only one side can take a letter: its reader, or its writer who has given up. */
const take = (path: string): Promise<boolean> =>
  unlink(path).then(
    () => true,
    () => false,
  );

export class Unanswered extends RunError {}

/** One attempt's end. */
export class Outbox<Letter> {
  readonly attempt = randomUUID();
  readonly #folder: string;
  readonly #signal: AbortSignal;
  #count = 0;
  #posting: Promise<unknown> = Promise.resolve();

  constructor(folder: string, signal: AbortSignal) {
    this.#folder = folder;
    this.#signal = signal;
  }

  async tell(letter: Letter): Promise<void> {
    await this.#post(letter, "tell");
  }

  /** Fails as the workflow's answer does, or with `Unanswered` if that has not read it in time. */
  async ask(letter: Letter, patienceMilliseconds: number): Promise<void> {
    const name = await this.#post(letter, "ask");
    const [path, since] = [join(this.#folder, name), performance.now()];
    let deadline = since + patienceMilliseconds;
    for (let isTaken = false; !(await list(this.#folder)).includes(`${name}.answer`); ) {
      await setTimeout(pauseAfter(since), undefined, { signal: this.#signal });
      if (performance.now() < deadline) continue;
      const silence = { code: "job_failed", reason: "The process that submitted the run did not answer its worker." };
      if (isTaken) throw new RunError(silence);
      if (await take(path)) throw new Unanswered(silence);
      [isTaken, deadline] = [true, performance.now() + patienceMilliseconds];
    }
    const refusal = await readShared<Diagnostic | undefined>(`${path}.answer`);
    await take(`${path}.answer`);
    if (refusal !== undefined) throw new RunError(refusal);
  }

  #post(letter: Letter, kind: "ask" | "tell"): Promise<string> {
    const name = `${this.attempt}.${++this.#count}.${kind}`;
    const posted = this.#posting.then(() => post(join(this.#folder, name), letter));
    this.#posting = posted.catch(() => {});
    return posted.then(() => name);
  }
}

/** The workflow's end. */
export class Inbox<Letter> {
  readonly #folder: string;
  readonly #read: (letter: Letter, attempt: string) => Promise<void>;
  #latest = performance.now();

  /** @param read If it fails with a RowfuseError, that is the answer. */
  constructor(folder: string, read: (letter: Letter, attempt: string) => Promise<void>) {
    this.#folder = folder;
    this.#read = read;
  }

  get silentMilliseconds(): number {
    return performance.now() - this.#latest;
  }

  /**
   * Reads letters until there is no more to wait for.
   * @param wake Cuts a pause short.
   */
  async readUntil(isOver: () => boolean, wake?: AbortSignal): Promise<void> {
    for (let wasOver = false; !wasOver; ) {
      wasOver = isOver();
      await this.#readAll();
      if (!isOver()) await setTimeout(pauseAfter(this.#latest), undefined, { signal: wake }).catch(() => {});
    }
  }

  async #readAll(): Promise<void> {
    const letters = (await list(this.#folder)).flatMap((name) => [LETTER.exec(name) ?? []]).filter(([name]) => name);
    for (const [name, attempt, , kind] of letters.sort((one, other) => Number(one[2]) - Number(other[2]))) {
      const path = join(this.#folder, name);
      const letter = await readShared<Letter>(path).catch(() => undefined);
      if (letter === undefined || !(await take(path))) continue;
      const refusal = await this.#read(letter, attempt).then(
        () => undefined,
        (error) => (error instanceof RowfuseError ? diagnosticOf(error) : Promise.reject(error)),
      );
      if (kind === "ask") await post(`${path}.answer`, refusal);
      this.#latest = performance.now();
    }
  }
}
