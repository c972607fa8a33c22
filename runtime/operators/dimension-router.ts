import { Records } from "../batch/records.js";
import { type RowExtender, rowExtender } from "../batch/row-extender.js";
import { judge } from "../dimensions/judge.js";
import { checkVersions, type Version } from "../dimensions/members.js";
import { RecordMembers } from "../dimensions/record-members.js";
import type { Chunk } from "../execution/chunk.js";
import type { Address } from "../kernels/kernels.js";
import { Arena } from "../memory/arena.js";
import { nextRecord, positionOf, setPosition } from "../memory/record-header.js";
import type { Delivery } from "../plan/connectors.js";
import { type OperatorStage, TALLIES } from "../plan/plan.js";
import { EnvelopeSorter } from "../sorting/envelope-sorter.js";
import { deliverByPosition } from "./deliver-by-position.js";
import type { Demand, Operator, OperatorServices } from "./operator.js";

/** While they are sorted by key, a row's position is its number, and a version's is this. */
const VERSION = 0;

/** Sorts the rows and the dimension's versions together by key, judges each key's rows, and sorts those back. */
export class DimensionRouter implements Operator {
  readonly #stage: OperatorStage<"dimensionRouter">;
  readonly #services: OperatorServices;
  readonly #byKey: EnvelopeSorter;
  readonly #byNumber: EnvelopeSorter;
  readonly #members: { readonly rows: RecordMembers; readonly versions: RecordMembers };
  readonly #writers: readonly RowExtender[];
  /** Holds the current key, and copies of its rows. */
  readonly #arena: Arena;
  #key = { start: 0, end: 0 };
  #rows: Address[] = [];
  #versions: Version[] = [];
  #rowCount = 0;

  constructor(stage: OperatorStage<"dimensionRouter">, services: OperatorServices) {
    const { context } = services;
    const { shape, collation, layouts, outputs } = stage.settings;
    const [rows, versions] = layouts.map((layout) => new Records(context.heap, layout));
    this.#stage = stage;
    this.#services = services;
    this.#byKey = new EnvelopeSorter(context);
    this.#byNumber = new EnvelopeSorter(context);
    this.#members = {
      rows: new RecordMembers(rows, shape, collation),
      versions: new RecordMembers(versions, shape, collation),
    };
    this.#writers = outputs.map(({ layout }) => rowExtender(context.heap, rows, layout, []));
    this.#arena = new Arena(context.heap);
  }

  process(chunk: Chunk): Promise<void> | undefined {
    const { heap, budget } = this.#services.context;
    for (const [input, channel] of this.#stage.inputs.entries()) {
      const { start = 0, end = 0 } = chunk.read(channel) ?? {};
      for (let record = start; record < end; record = nextRecord(heap, record)) {
        setPosition(heap, record, input === 0 ? ++this.#rowCount : VERSION);
        this.#byKey.addKeyed(record, this.#stage.settings.layouts[input].fixedSize);
      }
    }
    return budget.relieve();
  }

  async *produce({ chunkSize }: Demand): AsyncGenerator<Delivery> {
    const { context, tallies } = this.#services;
    const [step] = this.#stage.steps;
    tallies.add(step, TALLIES.in, this.#rowCount);
    await this.#byKey.visitAll(
      (envelope) => this.#take(envelope),
      () => context.budget.relieve(),
    );
    this.#endKey();
    const ports = this.#stage.settings.outputs.map(({ port }) => port);
    yield* deliverByPosition(this.#byNumber, ports, step, this.#services, chunkSize);
  }

  #take(envelope: Address): void {
    const { heap } = this.#services.context;
    const { start, end } = this.#byKey.keyOf(envelope);
    if (heap.kernels.compareBytes(start, end, this.#key.start, this.#key.end) !== 0) {
      this.#endKey();
      const copy = this.#arena.addCopy(start, end);
      this.#key = { start: copy, end: copy + end - start };
    }
    const record = this.#byKey.contentsOf(envelope);
    if (positionOf(heap, record) === VERSION) this.#versions.push(this.#members.versions.versionAt(record));
    else this.#rows.push(this.#arena.addCopy(record, nextRecord(heap, record)));
  }

  #endKey(): void {
    const { heap } = this.#services.context;
    const members = this.#members.rows;
    if (this.#rows.length > 0) checkVersions(this.#versions, () => members.keyAt(this.#rows[0]));
    const changes = this.#rows.map((record) => members.changeAt(record));
    for (const [index, { outcome }] of judge(this.#versions, changes).entries()) {
      const output = this.#stage.settings.outputs.findIndex(({ name }) => name === outcome);
      const record = this.#rows[index];
      this.#byNumber.addNumbered(this.#writers[output](this.#arena, output, record, []), positionOf(heap, record));
    }
    this.#arena.reset();
    [this.#rows, this.#versions] = [[], []];
  }
}
