// Whether a row is selected depends only on the seed and on how many rows came before it, so tuning cannot change it.
import { type Block, BlockWriter } from "../batch/block.js";
import type { Chunk } from "../execution/chunk.js";
import { nextRecord, positionOf, setPosition } from "../memory/record-header.js";
import { type OperatorStage, TALLIES } from "../plan/plan.js";
import { BatchStore } from "../spill/batch-store.js";
import type { Operator, OperatorServices } from "./operator.js";
import { numberOf, wholeNumberOf } from "./settings.js";

/** Selects each row with the same chance. */
export function percentageSamplingOperator(
  stage: OperatorStage<"percentageSampling">,
  services: OperatorServices,
): Operator {
  const chance = numberOf(services.using, "percentage", 0, 100) / 100;
  const seed = seedOf(services);
  const random = randomFractions(seed);
  const deal = dealer(stage, services, () => random() < chance);
  return {
    seed,
    process(chunk: Chunk) {
      const blocks = deal(chunk.read(stage.inputs[0]) as Block, (position) => position);
      for (const [index, channel] of stage.outputs.entries()) chunk.put(channel, blocks[index]);
    },
  };
}

/** Holds the rows until it knows how many there are. Then each gets the chance that makes the total exact. */
export function rowSamplingOperator(stage: OperatorStage<"rowSampling">, services: OperatorServices): Operator {
  const { context } = services;
  const seed = seedOf(services);
  const random = randomFractions(seed);
  const store = new BatchStore(context);
  let wanted = wholeNumberOf(services.using, "count", 0);
  let left = 0;
  let position = 0;
  const deal = dealer(stage, services, () => {
    const isSelected = random() * left-- < wanted;
    if (isSelected) wanted--;
    return isSelected;
  });
  return {
    seed,
    process(chunk: Chunk) {
      const batch = chunk.take(stage.inputs[0]) as Block;
      left += batch.count;
      store.add(batch);
      return context.budget.relieve();
    },
    async *produce() {
      for await (const batch of store.lend()) yield { blocks: deal(batch, () => ++position) };
    },
  };
}

const seedOf = ({ using }: OperatorServices) => wholeNumberOf(using, "seed", 0);

/** Makes the function that parts a batch into its selected rows and, if they have an output, the others. */
function dealer(
  { steps: [step], outputs }: OperatorStage,
  { context: { heap }, tallies }: OperatorServices,
  isSelected: () => boolean,
) {
  const writers = outputs.map(() => new BlockWriter(heap));
  return ({ start, end, count }: Block, place: (position: number) => number) => {
    for (let record = start; record < end; record = nextRecord(heap, record)) {
      const writer = writers[isSelected() ? 0 : 1];
      const position = place(positionOf(heap, record));
      if (writer !== undefined) setPosition(heap, writer.addCopy(record, nextRecord(heap, record)), position);
    }
    tallies.add(step, "main", writers[0].count);
    tallies.add(step, writers.length > 1 ? "unselected" : TALLIES.filtered, count - writers[0].count);
    return writers.map((writer) => writer.take());
  };
}

/** Fractions of 53 bits from the sfc32 generator. A seed must give the same sample in every release. */
function randomFractions(seed: number): () => number {
  const state = Int32Array.of(0, seed % 2 ** 32, Math.floor(seed / 2 ** 32), 1);
  function nextWord(): number {
    const word = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + word;
    return word;
  }
  // Neighbouring seeds start alike.
  for (let turn = 0; turn < 20; turn++) nextWord();
  return () => ((nextWord() >>> 11) * 2 ** 32 + (nextWord() >>> 0)) / 2 ** 53;
}
