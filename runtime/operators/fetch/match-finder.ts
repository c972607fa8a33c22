import type { Block } from "../../batch/block.js";
import type { Records } from "../../batch/records.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import { RecentEntries } from "../../memory/recent-entries.js";
import { nextRecord } from "../../memory/record-header.js";
import type { SourceConnector } from "../../plan/connectors.js";
import type { Scalar } from "../../values/codec.js";
import { castOf, codecOf, EXACT_NUMBERS, loosened } from "../../values/codecs.js";
import { keyTextOf } from "../../values/key-text.js";
import type { FetchSettings } from "./settings.js";

type Values = (Scalar | null)[];

/** What a key finds. */
export interface Match {
  /** The stored columns of its first row, if it has one. */
  values?: Values;
  /** Whether another of its rows differs. */
  isAmbiguous?: boolean;
  bytes: number;
}

const NO_MATCH: Match = { bytes: 0 };
const MOST_ROWS_IN_A_ROUND = 8192;
/** About what the engine spends on an entry, and on each value in it, besides text. */
const ENTRY_BYTES = 160;
const VALUE_BYTES = 24;

/** Finds rows' matches in its cache, and asks the database for all the other keys at once. */
export class MatchFinder {
  /** How many rows the database has given. */
  fetched = 0;
  readonly #heap: Heap;
  readonly #settings: FetchSettings;
  readonly #reference: SourceConnector;
  readonly #cache: RecentEntries<Match>;
  /** Each gives a row's value as the reference's column would have it, or undefined if that cannot. */
  readonly #keyReaders: readonly ((record: Address) => Scalar | null | undefined)[];
  readonly #textOf: (key: Values) => string;

  constructor(heap: Heap, settings: FetchSettings, input: Records, reference: SourceConnector) {
    const { on, key, collation, matchNulls } = settings;
    this.#heap = heap;
    this.#settings = settings;
    this.#reference = reference;
    this.#cache = new RecentEntries(settings.cacheBytes);
    this.#keyReaders = on.map((name, place) => {
      const index = input.indexOf(name);
      const { type } = input.layout.fields[index];
      const areInts = type.kind === "int" && key[place].type.kind === "int";
      const cast = EXACT_NUMBERS.includes(type.kind) && !areInts ? castOf(type, loosened(key[place].type)) : undefined;
      return (record) => {
        const scalar = input.scalar(record, index);
        if (scalar === null) return matchNulls ? null : undefined;
        try {
          return cast === undefined ? scalar : cast(scalar);
        } catch {
          return undefined;
        }
      };
    });
    const [partText, codecs] = [keyTextOf(collation), key.map(({ type }) => codecOf(type))];
    const part = (value: Scalar | null, place: number) => partText(value === null ? null : codecs[place].box(value));
    this.#textOf = (values) =>
      key.length === 1 && !matchNulls ? (part(values[0], 0) as string) : JSON.stringify(values.map(part));
  }

  /** The matches of the block's rows from `start` on, for as many as one round trip serves. */
  async find(start: Address, { end }: Block): Promise<Match[]> {
    const matches: Match[] = [];
    const wanted = new Map<string, Match>();
    const keys: Values[] = [];
    const isFull = () => keys.length === this.#settings.keysAtATime || matches.length === MOST_ROWS_IN_A_ROUND;
    for (let record = start; record < end && !isFull(); record = nextRecord(this.#heap, record)) {
      const key = this.#keyReaders.map((read) => read(record));
      const text = key.includes(undefined) ? undefined : this.#textOf(key as Values);
      let match = text === undefined ? NO_MATCH : (this.#cache.get(text) ?? wanted.get(text));
      if (match === undefined) {
        match = { bytes: ENTRY_BYTES + 2 * (text as string).length };
        wanted.set(text as string, match);
        keys.push(key as Values);
      }
      matches.push(match);
    }
    if (keys.length > 0) await this.#fetch(keys, wanted);
    for (const [text, match] of wanted) this.#cache.set(text, match);
    return matches;
  }

  #fetch(keys: Values[], wanted: ReadonlyMap<string, Match>): Promise<void> | undefined {
    const { key, stored, duplicates } = this.#settings;
    return this.#reference.search?.({ key: key.map(({ name }) => name), keys, fields: [...key, ...stored] }, (row) => {
      this.fetched++;
      // The database's idea of equal may be looser.
      const match = wanted.get(this.#textOf(row.slice(0, key.length)));
      const values = row.slice(key.length);
      if (match?.values !== undefined) match.isAmbiguous ||= duplicates === "error" && !areSame(match.values, values);
      else if (match !== undefined) Object.assign(match, { values, bytes: values.reduce(addSize, match.bytes) });
    });
  }
}

const addSize = (bytes: number, value: Scalar | null) =>
  bytes + VALUE_BYTES + 2 * ((value as string | null)?.length ?? 0);

/** As `Records.same` has it: equal, and spelled the same. */
function areSame(one: Values, other: Values): boolean {
  const spelling = (value: Scalar | null) =>
    value instanceof Uint8Array ? value.join() : value && typeof value === "object" ? String(value) : value;
  return one.every((value, index) => Object.is(spelling(value), spelling(other[index])));
}
