import { isByKey } from "../../dsl/endpoints/database-options.js";
import { type Block, copyOfBlock } from "../batch/block.js";
import { scalarRowsOf } from "../batch/scalar-rows.js";
import { asStep, blame } from "../execution/step-errors.js";
import type { DestinationWriter, Sieve, WriteContext } from "../plan/connectors.js";
import type { StepInfo } from "../plan/plan.js";
import type { BatchStore } from "../spill/batch-store.js";
import { type Connection, RowRefused } from "./connection.js";
import type { BulkRows, LoadIntent } from "./dialect.js";
import { DimensionLoader } from "./dimension/dimension-loader.js";
import { Handoff } from "./handoff.js";
import type { LoadPlan, LoadSettings } from "./load-plan.js";
import { rowByRowLoader } from "./row-by-row-load.js";
import { sift } from "./sift.js";
import { type Loader, stagedLoader } from "./staged-load.js";
import { nameOfTable } from "./statement.js";
import { showTable } from "./table-name.js";
import { createTable, emptyTable } from "./table-setup.js";
import type { Load, Transaction } from "./transaction.js";

interface Manner {
  readonly step: Pick<StepInfo, "name" | "location">;
  /** Rows are loaded as they come. Otherwise they wait, on disk if they are many, until the flow's reads have ended. */
  readonly streams: boolean;
  /** Blocks hold lines of CSV, not records. */
  readonly takesLines: boolean;
}

/** How rows get into the table: all by one call of `load`, or with rejects, by the rest. */
type Method = { load: Loader } & Pick<Sieve, "preview" | "sift">;

export class TableWriter implements DestinationWriter, Load {
  readonly title: string;
  readonly creates: boolean;
  readonly transaction: Transaction;
  readonly #plan: LoadPlan;
  readonly #settings: LoadSettings;
  readonly #manner: Manner;
  readonly #context: WriteContext;
  readonly #passing = new Handoff<Block>();
  readonly #waiting: BatchStore;
  #sifting: (() => Promise<void>) | undefined;
  #loading: Promise<void> | undefined;
  #finishing: Promise<void> | undefined;
  #failure: unknown;
  #started: Promise<{ method: Method; restore(): Promise<void> }> | undefined;

  constructor(transaction: Transaction, plan: LoadPlan, settings: LoadSettings, manner: Manner, context: WriteContext) {
    this.title = `the table ${showTable(plan.table.name)}`;
    this.creates = plan.isNew;
    this.transaction = transaction;
    this.#plan = plan;
    this.#settings = settings;
    this.#manner = manner;
    this.#context = context;
    this.#waiting = context.newStore();
    transaction.loads.push(this);
  }

  async write(block: Block): Promise<void> {
    if (!this.#manner.streams) return this.#waiting.keep(copyOfBlock(this.#context.heap, block));
    this.#loading ??= this.#load(this.#passing).catch((error) => {
      this.#failure = error;
      this.#passing.leave();
    });
    await this.#passing.give(block);
    // When a refusal arrives depends on timing, so it waits until no earlier failure can come.
    if (this.#failure !== undefined && !(this.#failure instanceof RowRefused)) throw this.#failure;
  }

  sifting(work: (sieve: Sieve) => Promise<void>): () => Promise<void> {
    const inTurn = <Result>(work: (method: Method) => Promise<Result>) =>
      this.transaction.inTurnOf(this, async (connection) => work((await this.#start(connection)).method));
    const sieve: Sieve = {
      // An upsert that was tried again could overwrite a later row with its key.
      mayPassLater:
        ["append", "replace", "delete"].includes(this.#settings.mode) &&
        this.#plan.referrers.some(({ isSelf }) => isSelf),
      preview: this.#settings.dimension && ((rows) => inTurn(async (method) => method.preview?.(rows))),
      sift: (rows) => inTurn((method) => method.sift(rows)),
    };
    this.#sifting = () => work(sieve);
    return () => this.finish();
  }

  prepare(): Promise<void> {
    return this.transaction.prepareLoad(this);
  }

  commit(): Promise<void> {
    return this.transaction.commit();
  }

  abort(): Promise<void> {
    this.#passing.leave();
    return this.transaction.abort();
  }

  async create(connection: Connection): Promise<void> {
    const isFirst = this.transaction.loads.find(({ title }) => title === this.title) === this;
    if (this.#plan.isNew && isFirst)
      await asStep(this.#manner.step, () => createTable(connection, this.#plan, this.#settings.dimension));
  }

  async clear(connection: Connection): Promise<void> {
    if (this.#settings.mode !== "replace") return;
    await asStep(this.#manner.step, async () => {
      const restore = await this.#ready(connection);
      await emptyTable(connection, this.#plan);
      await restore();
    });
  }

  async beforeCommit(connection: Connection): Promise<void> {
    await asStep(this.#manner.step, () =>
      connection.dialect.beforeCommit?.(connection, this.#plan.table, this.#intent.filled),
    );
  }

  finish(): Promise<void> {
    this.#finishing ??= this.#finish().catch((error) => {
      throw blame(error, this.#manner.step);
    });
    return this.#finishing;
  }

  async #finish(): Promise<void> {
    this.#passing.end();
    await this.#sifting?.();
    await (this.#waiting.isEmpty ? this.#loading : this.#load(this.#waiting.lend()));
    if (this.#failure !== undefined) throw this.#failure;
    await this.transaction.inTurnOf(this, async () => (await this.#started)?.restore());
  }

  #load(blocks: AsyncIterable<Block>): Promise<void> {
    return this.transaction.inTurnOf(this, async (connection) =>
      (await this.#start(connection)).method.load(this.#rowsOf(blocks)),
    );
  }

  async *#rowsOf(blocks: AsyncIterable<Block>): AsyncGenerator<BulkRows> {
    const { heap, layout } = this.#context;
    if (!this.#manner.takesLines) yield* scalarRowsOf(heap, layout, blocks);
    else for await (const { start, end } of blocks) yield heap.u8.subarray(start, end);
  }

  #start(connection: Connection): Promise<{ method: Method; restore(): Promise<void> }> {
    this.#started ??= this.#ready(connection).then(async (restore) => ({
      restore,
      method: await this.#methodOn(connection),
    }));
    return this.#started;
  }

  /** Gives the function that puts things back as they were. */
  async #ready(connection: Connection): Promise<() => Promise<void>> {
    const { beforeLoad, defer } = connection.dialect;
    const { redirects, fireTriggers } = this.#settings;
    // A check that waits for the commit could not say which row broke it, and keeps triggers from being switched.
    const setDeferred = async (isDeferred: boolean) => {
      if (defer && (redirects || !fireTriggers)) await connection.run(defer(isDeferred));
    };
    await setDeferred(false);
    const restore = await beforeLoad?.(connection, this.#plan.table, this.#intent);
    return async () => {
      await restore?.();
      await setDeferred(true);
    };
  }

  get #intent(): LoadIntent {
    const { mode, columns } = this.#settings;
    const { sent, stored } = this.#plan;
    const keys = columns.flatMap(({ isKey, type }, index) => {
      const column = stored[index];
      // A key in a column of text is spelled as its own type is.
      return isByKey(mode) && isKey && column ? [column.type.kind === "string" ? { ...column, type } : column] : [];
    });
    return { ...this.#settings, filled: mode === "delete" ? [] : sent.map(({ column }) => column), keys };
  }

  async #methodOn(connection: Connection): Promise<Method> {
    const [plan, settings] = [this.#plan, this.#settings];
    const number = this.transaction.loads.indexOf(this) + 1;
    if (settings.dimension) return DimensionLoader.start(connection, plan, settings, number, this.#context);
    const load: Loader = !plan.isIndirect
      ? (rows) => connection.bulk(nameOfTable(plan.table.name), { columns: plan.sent, flags: settings }, rows)
      : connection.dialect.staging === undefined
        ? rowByRowLoader(connection, plan, settings)
        : await stagedLoader(connection, plan, settings, number, (work) =>
            this.transaction.postponed.unshift(() => asStep(this.#manner.step, work)),
          );
    return { load, sift: (rows) => sift(connection, load, rows) };
  }
}
