// Shares a source's files out among jobs: small ones several to a job, and large ones a range at a time.
import { open, stat } from "node:fs/promises";
import type { FileRange, InputFile } from "../../runtime/connectors/input-files.js";
import { changed, unreadable } from "../../runtime/connectors/read-errors.js";
import { LF } from "../../runtime/kernels/assembly/layout.js";
import type { ReadContext, SourceConnector } from "../../runtime/plan/connectors.js";
import type { OrdersOf, SharedFile } from "./orders.js";

/** A file with no line feed this near to where it should be cut is not cut there. */
const SEARCHED_BYTES = 256 * 1024;
/** For so many rounds, the ranges whose starts were wrong are all surveyed again at once. Then only the first is, which is sure to gain one. */
const HOPEFUL_ROUNDS = 3;

type Survey = OrdersOf["survey"]["result"];
type Surveyor = (ranges: readonly SharedFile[]) => Promise<readonly Survey[]>;

export async function sharedFileOf(file: InputFile): Promise<SharedFile> {
  const { size, mtimeMs } = await stat(file.path).catch((cause) => Promise.reject(unreadable(file.name, cause)));
  if (size !== file.size) throw changed(file);
  return { ...file, modified: Math.floor(mtimeMs) };
}

/** @param survey Has workers look at some ranges. */
export async function sharesOf(
  connector: SourceConnector,
  context: ReadContext,
  jobSize: number,
  survey: Surveyor,
): Promise<SharedFile[][]> {
  const cuts: Cuts[] = [];
  for (const given of connector.partitions() as InputFile[]) {
    const file = await sharedFileOf(given);
    const body = (file.size as number) >= 1.5 * jobSize ? await connector.ranges?.bodyOf(file, context) : undefined;
    cuts.push(new Cuts(file, body, body ? await guessedStarts(file, body.start, jobSize) : []));
  }
  for (let round = 0; ; round++) {
    const doubts = cuts.flatMap((own) => own.doubts().slice(0, round < HOPEFUL_ROUNDS ? undefined : 1));
    if (doubts.length === 0) break;
    const surveys = await survey(doubts.map(({ range }) => range));
    for (const [index, { settle }] of doubts.entries()) settle(surveys[index]);
  }

  const shares: SharedFile[][] = [];
  let room = 0;
  for (const part of cuts.flatMap((own) => own.parts())) {
    const size = part.range ? part.range.end - part.range.start : (part.size as number);
    if (size > room || shares.length === 0) {
      shares.push([]);
      room = jobSize;
    }
    shares[shares.length - 1].push(part);
    room -= size;
  }
  return shares;
}

/** A row most likely starts after a line feed. If that is inside quotes, the survey of the range before will show it. */
async function guessedStarts({ path, size = 0 }: InputFile, bodyStart: number, jobSize: number): Promise<number[]> {
  const count = Math.round((size - bodyStart) / jobSize);
  const buffer = Buffer.alloc(SEARCHED_BYTES);
  const starts = new Set<number>();
  const handle = await open(path);
  try {
    for (let cut = 1; cut < count; cut++) {
      const near = bodyStart + Math.floor((cut * (size - bodyStart)) / count);
      const { bytesRead } = await handle.read(buffer, 0, Math.min(SEARCHED_BYTES, jobSize), near);
      const feed = buffer.subarray(0, bytesRead).indexOf(LF);
      if (feed >= 0 && near + feed + 1 < size) starts.add(near + feed + 1);
    }
  } finally {
    await handle.close();
  }
  return [...starts];
}

/** Where one file is cut. A range's survey holds if it started where the one before it was found to end. */
class Cuts {
  readonly #file: SharedFile;
  readonly #body: { start: number; firstLine: number } | undefined;
  readonly #guesses: readonly number[];
  readonly #surveys: { readonly start: number; readonly found: Survey }[] = [];

  constructor(file: SharedFile, body: { start: number; firstLine: number } | undefined, guesses: readonly number[]) {
    this.#file = file;
    this.#body = body;
    this.#guesses = guesses;
  }

  /** The ranges to survey next. The last needs none, as nothing comes after it. */
  doubts(): { range: SharedFile; settle(found: Survey): void }[] {
    const doubts = [];
    for (const [index, end] of this.#guesses.entries()) {
      const before = this.#surveys[index - 1];
      // A range that truly starts at a row, and cannot be surveyed, goes on to the end of the file.
      if (before?.found === null && doubts.length === 0) break;
      const start = index === 0 ? (this.#body?.start as number) : (before?.found?.end ?? this.#guesses[index - 1]);
      if (this.#surveys[index]?.start === start) continue;
      const settle = (found: Survey) => {
        this.#surveys[index] = { start, found };
      };
      doubts.push({ range: { ...this.#file, range: { start, end, firstLine: 1, isFirst: false } }, settle });
    }
    return doubts;
  }

  parts(): SharedFile[] {
    const file = this.#file;
    if (this.#body === undefined) return [file];
    const ranges: FileRange[] = [];
    let { start, firstLine } = this.#body;
    for (const { found } of this.#surveys) {
      if (found === null) break;
      if (found.end > start) ranges.push({ start, end: found.end, firstLine, isFirst: ranges.length === 0 });
      [start, firstLine] = [found.end, firstLine + found.lines];
    }
    if (ranges.length === 0) return [file];
    return [...ranges, { start, end: file.size as number, firstLine, isFirst: false }].map((range) => ({
      ...file,
      range,
    }));
  }
}
