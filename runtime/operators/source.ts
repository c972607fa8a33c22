import { hasChanged, type InputFile } from "../connectors/input-files.js";
import { changed } from "../connectors/read-errors.js";
import type { Delivery, SourceConnector } from "../plan/connectors.js";
import { type OperatorStage, TALLIES } from "../plan/plan.js";
import { BatchStore } from "../spill/batch-store.js";
import type { Demand, Operator, OperatorServices } from "./operator.js";

/** Reads a connector's partitions one after another. A file must stay as the probe found it until it has been read. */
export class SourceOperator implements Operator {
  readonly totalBytes: number | undefined;
  readonly #stage: OperatorStage<"source">;
  readonly #services: OperatorServices;
  readonly #connector: SourceConnector;
  /** The file whose rows are not yet known to be of one version. */
  #file: InputFile | undefined;

  constructor(stage: OperatorStage<"source">, services: OperatorServices, connector: SourceConnector) {
    this.totalBytes = stage.settings.bytes;
    this.#stage = stage;
    this.#services = services;
    this.#connector = connector;
  }

  async *produce({ signal, chunkSize }: Demand): AsyncGenerator<Delivery> {
    const { context, plan } = this.#services;
    const { rules, layout, tables } = this.#stage.settings;
    const request = {
      heap: context.heap,
      signal,
      rules,
      layout,
      tables,
      stepName: plan.steps[rules.step].name,
      get chunkSize() {
        return chunkSize();
      },
    };
    for (const partition of this.#connector.partitions()) {
      this.#file = this.#connector.readsByFile ? (partition as InputFile) : this.#connector.fileOf?.(partition);
      await this.requireSameFile();
      const deliveries = this.#connector.read(partition, request);
      for await (const delivery of this.#connector.mustBeDrained ? this.#drained(deliveries) : deliveries) {
        // Rows of text are counted by the segment that parses them.
        this.#count(this.#connector.format.kind === "batches" ? delivery : { ...delivery, blocks: [] });
        yield delivery;
      }
      await this.requireSameFile();
      this.#file = undefined;
    }
  }

  async requireSameFile(): Promise<void> {
    const file = this.#file;
    if (file !== undefined && (await hasChanged(file))) throw changed(file);
  }

  async *#drained(deliveries: AsyncIterable<Delivery>): AsyncGenerator<Delivery> {
    const store = new BatchStore(this.#services.context);
    const held: Delivery[] = [];
    for await (const delivery of deliveries) {
      held.push(delivery);
      for (const block of delivery.blocks) if (block !== undefined) await store.keep(block);
      if (delivery.failure !== undefined) break;
    }
    for (const delivery of held) {
      const blocks = [];
      for (const block of delivery.blocks) blocks.push(block && (await store.next()));
      yield { ...delivery, blocks };
    }
  }

  #count({ blocks, skipped = 0 }: Delivery): void {
    const { tallies } = this.#services;
    const { rules, tables = [{ port: "main" }] } = this.#stage.settings;
    const { step } = rules;
    for (const [index, { port }] of [...tables, { port: "errors" }].entries()) {
      for (const tally of [TALLIES.in, port]) tallies.add(step, tally, blocks[index]?.count ?? 0);
    }
    tallies.add(step, TALLIES.in, skipped);
    tallies.add(step, TALLIES.filtered, skipped);
  }
}
