import { type Block, BlockWriter, copyOfBlock } from "../../batch/block.js";
import { layoutOf } from "../../batch/record-layout.js";
import { Records } from "../../batch/records.js";
import { rowExtender } from "../../batch/row-extender.js";
import type { Chunk } from "../../execution/chunk.js";
import type { FuzzyIndex } from "../../fuzzy/fuzzy-index.js";
import { Groups } from "../../fuzzy/groups.js";
import type { Question } from "../../fuzzy/rules.js";
import type { Address } from "../../kernels/kernels.js";
import { Arena } from "../../memory/arena.js";
import { nextRecord, positionOf } from "../../memory/record-header.js";
import type { Delivery } from "../../plan/connectors.js";
import { type OperatorStage, TALLIES } from "../../plan/plan.js";
import { firstWhere } from "../../sorting/first-where.js";
import { BatchStore } from "../../spill/batch-store.js";
import type { Demand, Operator, OperatorServices } from "../operator.js";
import { numberOf } from "../settings.js";
import { Entries } from "./entries.js";
import { searchAll } from "./search-all.js";
import { comparisonRulesOf } from "./settings.js";

/** How many like entries each entry keeps in mind. */
const NEAREST = 16;
const QUESTIONS_AT_A_TIME = 4096;

/** Holds the rows, groups their distinct values, and then gives each row with its group. */
export class FuzzyGrouping implements Operator {
  readonly #stage: OperatorStage<"fuzzyGrouping">;
  readonly #services: OperatorServices;
  readonly #minSimilarity: number;
  readonly #input: Records;
  readonly #rows: BatchStore;
  readonly #entries: Entries;
  readonly #scratch: Arena;
  #rowCount = 0;

  constructor(stage: OperatorStage<"fuzzyGrouping">, services: OperatorServices) {
    const { context, using } = services;
    const { input, exact, fuzzy } = stage.settings;
    const compared = input.fields.filter((field) => [...exact, ...fuzzy].some(({ name }) => name === field.name));
    this.#stage = stage;
    this.#services = services;
    this.#minSimilarity = numberOf(using, "minSimilarity", 0, 1);
    this.#input = new Records(context.heap, input);
    this.#rows = new BatchStore(context);
    this.#entries = new Entries(context, stage.settings, new Records(context.heap, layoutOf(compared)), true);
    this.#scratch = new Arena(context.heap);
  }

  process(chunk: Chunk): Promise<void> {
    const { heap } = this.#services.context;
    const batch = copyOfBlock(heap, chunk.read(this.#stage.inputs[0]) as Block);
    const extract = rowExtender(heap, this.#input, this.#entries.records.layout, []);
    for (let record = batch.start; record < batch.end; record = nextRecord(heap, record)) {
      this.#entries.add(extract(this.#scratch, ++this.#rowCount, record, []));
      this.#scratch.reset();
    }
    return this.#rows.keep(batch);
  }

  async *produce({ chunkSize }: Demand): AsyncGenerator<Delivery> {
    const { context, tallies } = this.#services;
    const { settings, steps } = this.#stage;
    await this.#entries.sort();
    const addedTo = await this.#addedColumns(await this.#entries.buildIndex());
    const write = rowExtender(context.heap, this.#input, settings.output, settings.added);
    const writer = new BlockWriter(context.heap);
    let row = 0;
    for await (const { start, end } of this.#rows.lend()) {
      for (let record = start; record < end; record = nextRecord(context.heap, record)) {
        write(writer, ++row, record, addedTo(row));
        if (writer.size >= chunkSize()) yield { blocks: [writer.take()] };
      }
    }
    yield { blocks: [writer.take()] };
    for (const name of [TALLIES.in, "main"]) tallies.add(steps[0], name, row);
  }

  /** Makes the function that gives the values to add to a row, by its number. */
  async #addedColumns(index: FuzzyIndex) {
    const { heap } = this.#services.context;
    const entries = this.#entries;
    const groups = await this.#group(index);
    const entryOfRow = entries.memory.array(Int32Array, this.#rowCount + 1);
    const commonest = entries.memory.array(Int32Array, entries.count);
    await entries.visitAll((entry) => {
      for (let place = 0; place < entries.rowCountOf(entry); place++)
        entryOfRow[positionOf(heap, entries.recordOf(entry, place))] = entry;
      commonest[entry] = this.#commonestOf(entry);
    });
    const { textStarts, columnCount } = index;
    const fields = this.#stage.settings.fuzzy.map(({ name }) => entries.records.indexOf(name));
    const placeOf = (entry: number, row: number) =>
      firstWhere(0, entries.rowCountOf(entry), (place) => positionOf(heap, entries.recordOf(entry, place)) >= row);
    return (row: number) => {
      const { entry, similarity, columns } = groups.canonicalOf(entryOfRow[row]);
      // Rows that say nothing are not copies of each other.
      const isBlank = textStarts[entry * columnCount] === textStarts[(entry + 1) * columnCount];
      const clean = fields.map((field) =>
        entries.records.stored(isBlank ? entries.recordOf(entry, placeOf(entry, row)) : commonest[entry], field),
      );
      return [row, isBlank ? row : positionOf(heap, commonest[entry]), similarity, ...clean, ...columns];
    };
  }

  /** An entry's rows may differ in case, accents and spacing. Gives the first that has their commonest spelling. */
  #commonestOf(entry: number): Address {
    const entries = this.#entries;
    if (entries.rowCountOf(entry) <= 2) return entries.recordOf(entry);
    const spellings = new Map<string, { record: Address; count: number }>();
    for (let place = 0; place < entries.rowCountOf(entry); place++) {
      const record = entries.recordOf(entry, place);
      const text = JSON.stringify(
        this.#stage.settings.fuzzy.map(({ name }) => entries.records.scalar(record, entries.records.indexOf(name))),
      );
      const spelling = spellings.get(text) ?? { record, count: 0 };
      if (spelling.count++ === 0) spellings.set(text, spelling);
    }
    return [...spellings.values()].reduce((best, other) => (other.count > best.count ? other : best)).record;
  }

  async #group(index: FuzzyIndex): Promise<Groups> {
    const { context } = this.#services;
    const { settings, steps } = this.#stage;
    const entries = this.#entries;
    const rules = { ...comparisonRulesOf(settings), isMutual: true, count: NEAREST, least: this.#minSimilarity };
    const search = { step: steps[0], index, firstRows: entries.firstRows, rules };
    const groups = new Groups(entries.count, settings.fuzzy.length, entries.memory);
    let range = { from: 0, to: 0 };
    for (let entry = 0; entry < entries.count; ) {
      const questions: Question[] = [];
      for (; entry < entries.count && questions.length < QUESTIONS_AT_A_TIME; entry++) {
        if (entry === range.to) range = entries.rangeOf(entries.keyOf(entry).block);
        questions.push({ values: entry, ...range });
      }
      groups.add(await searchAll(context, search, questions));
    }
    await groups.settle((entry) => entries.rowCountOf(entry), entries.firstRows, entries.visitAll);
    return groups;
  }
}
