// Like a spool, but between processes: chunks keep their shape, so branches that rejoin later still line up.
import { RunError } from "../../dsl/errors.js";
import type { Block } from "../batch/block.js";
import type { Filler } from "../execution/phase-run.js";
import type { Operator } from "../operators/operator.js";
import type { Replay } from "../plan/spread.js";
import type { SpilledBlock } from "../spill/spill-file.js";
import type { StagedWork } from "./staged-work.js";
import type { StagingReader, StagingWriter } from "./staging-file.js";

/** Writes whatever a leg's stages have left of each chunk. */
export function chunkKeeper(staging: StagingWriter): Operator {
  return {
    overlaps: true,
    async process({ file, openRow, failure, parcels }) {
      const writes = Array.from(parcels, ([channel, { block }]) => ({ channel, ...staging.write(block) }));
      const blocks = writes.map(({ channel, place }) => [channel, place] as const);
      // A callback can throw anything, and not everything can be written down.
      staging.chunks.push({ file, openRow, failure: failure && { ...failure, cause: undefined }, blocks });
      await Promise.all(writes.map(({ written }) => written));
    },
  };
}

/**
 * The chunks of some jobs in order, as far as the first error that stopped one.
 * @param onRead Is told the size of each.
 * @param isLastUse Each file is deleted once it is read, so that staging shrinks as the outputs grow.
 */
export async function* replayed(
  { context: { heap }, plan }: StagedWork,
  files: readonly StagingReader[],
  replay: Replay,
  { onRead, isLastUse }: { onRead?(blocks: readonly SpilledBlock[]): void; isLastUse?: boolean } = {},
): AsyncGenerator<Filler> {
  const readers = new Map(replay.readers);
  for (const staged of files) {
    staged.file.hold();
    try {
      for (const { file, openRow, failure, blocks } of readers.size > 0 ? staged.index.chunks : []) {
        const wanted = blocks.filter(([channel]) => readers.has(channel));
        yield async (chunk) => {
          Object.assign(chunk, { file, openRow, failure });
          const read: Block[] = await Promise.all(wanted.map(([, place]) => staged.read(heap, place)));
          for (const [index, [channel]] of wanted.entries())
            chunk.parcels.set(channel, { block: read[index], readersLeft: readers.get(channel) as number });
          onRead?.(wanted.map(([, place]) => place));
        };
      }
    } finally {
      staged.file.release(isLastUse);
    }
    const { error } = staged.index;
    // Its step's line is that of this machine's copy of the pipeline.
    if (error !== undefined)
      throw new RunError({ ...error, location: plan.steps.find(({ name }) => name === error.step)?.location });
  }
}
