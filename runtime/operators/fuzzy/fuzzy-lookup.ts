import { Records } from "../../batch/records.js";
import { Pacer } from "../../execution/pacer.js";
import type { Match, SearchJob } from "../../fuzzy/rules.js";
import { RecentEntries } from "../../memory/recent-entries.js";
import { nextRecord } from "../../memory/record-header.js";
import { noneAlike } from "../../values/key-problems.js";
import type { BatchTask, OperatorServices } from "../operator.js";
import { numberOf } from "../settings.js";
import type { TableOperator } from "../table/table.js";
import { Entries } from "./entries.js";
import { referenceIndexOf } from "./reference-index.js";
import { type RowKey, rowKeyReader } from "./row-key.js";
import { searchAll } from "./search-all.js";
import { CONFIDENCE, comparisonRulesOf, type FuzzyLookupSettings, SIMILARITY, similarityColumnOf } from "./settings.js";

type Row = Record<string, unknown>;

/** Room for the matches of a few hundred thousand distinct rows. */
const REMEMBERED_BYTES = 128 * 2 ** 20;
const MATCH_BYTES = 128;

/** Finds the reference rows that are most like each row. */
export class FuzzyLookup implements BatchTask {
  readonly #settings: FuzzyLookupSettings;
  readonly #step: number;
  readonly #services: OperatorServices;
  readonly #table: TableOperator;
  readonly #entries: Entries;
  readonly #minSimilarity: number;
  readonly #readKey: ReturnType<typeof rowKeyReader>;
  readonly #remembered: RecentEntries<{ matches: readonly Match[]; bytes: number }>;
  /** For entries of several rows: whether those differ in what is added. */
  readonly #differing = new Map<number, boolean>();
  #search: Promise<Omit<SearchJob, "questions">> | undefined;

  constructor(settings: FuzzyLookupSettings, step: number, services: OperatorServices, table: TableOperator) {
    const { context, using } = services;
    this.#settings = settings;
    this.#step = step;
    this.#services = services;
    this.#table = table;
    this.#entries = new Entries(context, settings, new Records(context.heap, table.handle.layout));
    this.#minSimilarity = numberOf(using, "minSimilarity", 0, 1);
    this.#readKey = rowKeyReader(settings, "name");
    this.#remembered = new RecentEntries(Math.min(REMEMBERED_BYTES, context.memoryLimit / 4));
  }

  async start(): Promise<void> {
    this.#search ??= this.#readReference();
    await this.#search;
  }

  async batch(rows: readonly Row[]): Promise<unknown[]> {
    const { exact } = this.#settings;
    const keys = rows.map((row) =>
      exact.some(({ name }) => row[name] === null) ? undefined : this.#readKey((name) => row[name]),
    );
    const found = await this.#matchesOf(keys.filter((key) => key !== undefined));
    return keys.map((key, place) => this.#resultOf(rows[place], (key && found.get(key.text)) ?? []));
  }

  async close(): Promise<void> {}

  async #readReference(): Promise<Omit<SearchJob, "questions">> {
    const { heap, budget } = this.#services.context;
    const { maxMatches } = this.#settings;
    const [entries, pacer] = [this.#entries, new Pacer()];
    for await (const { allocation, start, end } of this.#table.unmatched()) {
      for (let record = start; record < end; record = nextRecord(heap, record)) entries.add(record);
      heap.free(allocation);
      await pacer.breathe();
    }
    await entries.sort();
    const index = await referenceIndexOf(entries, this.#settings, this.#services);
    budget.pin(entries.memory.bytes);
    // The runner-up decides the confidence, even if it is too unlike to be a match.
    const rules = { ...comparisonRulesOf(this.#settings), isMutual: false, count: Math.max(2, maxMatches), least: 0 };
    return { step: this.#step, index, firstRows: entries.firstRows, rules };
  }

  /** By each key's text. Only those that are not remembered are searched for, and each once. */
  async #matchesOf(keys: readonly RowKey[]): Promise<Map<string, readonly Match[]>> {
    const found = new Map<string, readonly Match[]>();
    const unknown: RowKey[] = [];
    for (const key of keys) {
      if (found.has(key.text)) continue;
      const known = this.#remembered.get(key.text);
      found.set(key.text, known?.matches ?? []);
      if (known === undefined) unknown.push(key);
    }
    const questions = unknown.map((key) => ({
      values: key.values,
      ...this.#entries.rangeOf(key.block),
      twin: this.#entries.find(key),
    }));
    const answers = await searchAll(this.#services.context, await (this.#search as Promise<SearchJob>), questions);
    for (const [place, { text }] of unknown.entries()) {
      const matches = answers[place];
      found.set(text, matches);
      this.#remembered.set(text, { matches, bytes: 2 * text.length + MATCH_BYTES * (1 + matches.length) });
    }
    return found;
  }

  #resultOf(row: Row, matches: readonly Match[]): unknown {
    const { gives, noMatch, maxMatches, exact, fuzzy } = this.#settings;
    const added: Row[] = [];
    for (const match of matches.filter(({ similarity }) => similarity >= this.#minSimilarity)) {
      for (let place = 0; place < this.#entries.rowCountOf(match.entry) && added.length < maxMatches; place++)
        added.push(this.#columnsOf(match, place, match === matches[0] ? this.#confidenceOf(matches) : 0));
    }
    if (added.length === 0) {
      if (noMatch === "redirect") return { noMatch: {} };
      if (noMatch === "fail")
        return noneAlike(
          Object.fromEntries([...fuzzy, ...exact].map(({ name }) => [name, row[name]])),
          matches[0]?.similarity,
        );
      added.push(this.#columnsOf(undefined, 0, 0));
    }
    return gives === "columns" ? added[0] : added.map((main) => ({ main }));
  }

  /** How much of the way from the runner-up to an exact match the best has come. */
  #confidenceOf([best, next]: readonly Match[]): number {
    const rival = this.#hasDifferingRows(best.entry) ? best.similarity : (next?.similarity ?? 0);
    return rival === best.similarity ? 0 : Math.round((10_000 * (best.similarity - rival)) / (1 - rival)) / 10_000;
  }

  #hasDifferingRows(entry: number): boolean {
    const entries = this.#entries;
    const rowCount = entries.rowCountOf(entry);
    if (rowCount > 1 && !this.#differing.has(entry)) {
      let place = 1;
      while (place < rowCount && entries.records.same(entries.recordOf(entry), entries.recordOf(entry, place))) place++;
      this.#differing.set(entry, place < rowCount);
    }
    return this.#differing.get(entry) ?? false;
  }

  #columnsOf(match: Match | undefined, place: number, confidence: number): Row {
    const { records } = this.#entries;
    const record = match && this.#entries.recordOf(match.entry, place);
    return Object.fromEntries([
      ...this.#settings.added.map(({ name, from }) => [
        name,
        record ? records.value(record, records.indexOf(from)) : null,
      ]),
      [SIMILARITY, match?.similarity ?? 0],
      [CONFIDENCE, confidence],
      ...this.#settings.fuzzy.map((column, index) => [similarityColumnOf(column), match?.columns[index] ?? 0]),
    ]);
  }
}
