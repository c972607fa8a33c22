import { ADDRESS_SIZE } from "../../batch/address-list.js";
import { type Block, BlockWriter, type Span } from "../../batch/block.js";
import type { Chunk } from "../../execution/chunk.js";
import { KeyTable } from "../../memory/key-table.js";
import { nextRecord } from "../../memory/record-header.js";
import { type OperatorStage, TALLIES } from "../../plan/plan.js";
import type { Holder } from "../../spill/memory-budget.js";
import {
  type Demand,
  type Operator,
  type OperatorServices,
  type PendingDelivery,
  pendingDelivery,
} from "../operator.js";
import { DistinctValues } from "./distinct-values.js";
import { HINTED_SHARE, twinLink } from "./group-layout.js";
import { SpilledGroups } from "./spilled-groups.js";

/** Finishing a group takes far longer than its size suggests, so a job gets at most this many. */
const MOST_GROUPS_IN_A_JOB = 8192;

/**
 * Matches up the threads' groups as they appear, and gives one row for each in the order of their first rows. Once it
 * has spilled, it leaves all the matching to the sort on disk.
 */
export class AggregateOperator implements Operator, Holder {
  readonly #stage: OperatorStage<"aggregate">;
  readonly #services: OperatorServices;
  readonly #keys: KeyTable;
  /** The address of each group's first record. */
  readonly #groups: BlockWriter;
  readonly #values: DistinctValues;
  #groupBytes = 0;
  #threadBytes = 0;
  #spilled: SpilledGroups | undefined;

  constructor(stage: OperatorStage<"aggregate">, services: OperatorServices) {
    const { heap, budget } = services.context;
    const { groups, expectedKeys, expectedValues } = stage.settings;
    this.#stage = stage;
    this.#services = services;
    this.#keys = new KeyTable(heap, groups.fixedSize);
    this.#groups = new BlockWriter(heap);
    this.#values = new DistinctValues(heap);
    this.#keys.expect(expectedKeys, budget.limit * HINTED_SHARE);
    this.#values.keys.expect(expectedValues, budget.limit * HINTED_SHARE);
    budget.watch(this);
  }

  get heldBytes(): number {
    return this.#threadBytes + this.#keys.bytes + this.#groups.size + this.#values.bytes;
  }

  process(chunk: Chunk): Promise<void> | undefined {
    const [newGroups, values] = this.#stage.inputs.map((channel) => chunk.read(channel));
    const room = this.#services.context.budget.makeRoom(this.#growthFor(newGroups?.count ?? 0, values?.count ?? 0));
    return room ? room.then(() => this.#add(newGroups, values)) : this.#add(newGroups, values);
  }

  #growthFor(groups: number, values: number): number {
    const forValues = this.#values.keys.growthFor(values);
    if (this.#spilled !== undefined) return forValues;
    return forValues + this.#keys.growthFor(groups) + this.#groups.growthFor(groups * ADDRESS_SIZE);
  }

  #add(newGroups: Block | undefined, values: Block | undefined): Promise<void> | undefined {
    const { heap, budget } = this.#services.context;
    if (newGroups !== undefined) {
      const end = newGroups.end - ADDRESS_SIZE;
      this.#threadBytes += heap.i32[end >> 2];
      if (this.#spilled === undefined) this.#matchUp({ start: newGroups.start, end });
    }
    if (values !== undefined) this.#values.add(values, this.#spilled === undefined);
    return budget.relieve();
  }

  async spill(): Promise<void> {
    const { context } = this.#services;
    this.#spilled ??= new SpilledGroups(context, this.#stage.settings);
    this.#keys.reset();
    const list = this.#groups.take();
    if (list !== undefined) context.heap.free(list.allocation);
    const values = this.#values.handOver();
    const tables = await context.pool.runOnAll("handOverGroups", { step: this.#stage.steps[0] });
    for (const table of tables.flat()) {
      this.#threadBytes -= table.bytes;
      await this.#spilled.addGroups(table);
    }
    await this.#spilled.addValues(values);
  }

  /** In place of `produce`: its groups so far, for another process to absorb. */
  async *partials(): AsyncGenerator<Block> {
    await this.#services.context.budget.unwatch(this);
    await this.spill();
    yield* (this.#spilled as SpilledGroups).byKey.batches();
  }

  /** Takes over a batch of another's `partials`. Call it only once its own input has ended. */
  absorb(batch: Block): Promise<void> | undefined {
    const { context } = this.#services;
    this.#spilled ??= new SpilledGroups(context, this.#stage.settings);
    this.#spilled.byKey.addEnvelopes(batch);
    return context.budget.relieve();
  }

  async *produce({ chunkSize }: Demand): AsyncGenerator<PendingDelivery> {
    const { context, tallies } = this.#services;
    const [step] = this.#stage.steps;
    await context.budget.unwatch(this);
    if (this.#spilled !== undefined) await this.spill();
    await this.#spilled?.merge();
    const count = this.#spilled?.count ?? this.#groups.count;
    tallies.add(step, TALLIES.merged, tallies.get(step, TALLIES.in) - count);
    tallies.add(step, "main", count);
    if (count > 0) {
      yield* this.#spilled ? this.#finishSpilled(this.#spilled, chunkSize) : this.#finishHeld(chunkSize);
    } else if (this.#stage.settings.hasOneGroup) {
      // With no columns to group by there is always one group, as in SQL.
      this.#groups.addAddress(context.heap.allocateZeroed(this.#stage.settings.groups.fixedSize));
      for (const tally of [TALLIES.added, "main"]) tallies.add(step, tally, 1);
      yield* this.#finishHeld(chunkSize);
    }
  }

  /** It leaves the accumulators alone, as their threads are still adding to them. */
  #matchUp(newGroups: Span): void {
    const { heap } = this.#services.context;
    const { i32 } = heap;
    this.#keys.insertAll(newGroups, (group, first) => {
      if (first === 0) {
        this.#groups.addAddress(group);
        this.#groupBytes += nextRecord(heap, group) - group;
      } else {
        i32[twinLink(group)] = i32[twinLink(first)];
        i32[twinLink(first)] = group;
      }
    });
  }

  async *#finishHeld(chunkSize: () => number): AsyncGenerator<PendingDelivery> {
    const { heap, pool } = this.#services.context;
    this.#keys.reset();
    for (const { start } of this.#values.handOver()) heap.free(start);
    const list = this.#groups.take() as Block;
    const jobs: Promise<unknown>[] = [];
    for (let done = 0, perJob = 0; done < list.count; done += perJob) {
      perJob = Math.min(
        MOST_GROUPS_IN_A_JOB,
        Math.ceil(list.count / pool.size),
        Math.ceil((chunkSize() * list.count) / this.#groupBytes),
      );
      const start = list.start + ADDRESS_SIZE * done;
      const job = this.#finish({ start, end: Math.min(start + ADDRESS_SIZE * perJob, list.end) }, done);
      jobs.push(job.pending);
      yield job;
    }
    // Later steps need the room. A few groups are not worth asking the threads for.
    if (this.#threadBytes < this.#services.context.memoryLimit / 64) return;
    await Promise.all(jobs);
    const tables = (await pool.runOnAll("handOverGroups", { step: this.#stage.steps[0] })).flat();
    for (const { start } of [list, ...tables.flatMap((table) => [...table.groupPages, ...table.outlyingPages])])
      heap.free(start);
  }

  async *#finishSpilled(groups: SpilledGroups, chunkSize: () => number): AsyncGenerator<PendingDelivery> {
    const { heap } = this.#services.context;
    let done = 0;
    for await (const { list, batch } of groups.inOrder(chunkSize)) {
      const finished = this.#finish(list, done).pending.then((delivery) => {
        for (const { allocation } of [list, batch]) heap.free(allocation);
        return delivery;
      });
      done += list.count;
      yield pendingDelivery(finished);
    }
  }

  #finish(groups: Span, done: number): PendingDelivery {
    const { context, plan } = this.#services;
    const stage = plan.stages.indexOf(this.#stage);
    return pendingDelivery(context.pool.run("finishGroups", { stage, groups, firstPosition: done + 1 }));
  }
}
