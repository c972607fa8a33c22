import { checkAnswers, clearOutputs, discardAnswers, recordAnswers } from "./answers.js";
import { contenders } from "./contenders.js";
import { runNode } from "./run-node.js";

/**
 * @typedef {object} Entrant
 * @property {string} contender A key of `contenders`.
 * @property {string[]} [flags] More for its command line.
 * @property {string} folder The data it runs on.
 * @property {string} [answersFolder] The data that DuckDB gets the right answers from, if not `folder`.
 */

/**
 * Runs one workload for each entrant: a warm-up, then timed rounds. Entrants take turns, so that a slow spell on the
 * machine hits them alike. Each one's last answers are checked.
 *
 * @param {import("../workloads/catalog.js").Workload} workload
 * @param {Entrant[]} entrants
 * @param {{ runs: number, measureMemory?: boolean, afterTimedRound?: () => void }} settings
 * @returns {import("./run-node.js").Sample[]} Each entrant's medians, with its last `stdout`.
 */
export function runHeat(workload, entrants, { runs, measureMemory = true, afterTimedRound }) {
  const lanes = entrants.map((entrant) => ({ answersFolder: entrant.folder, ...entrant, samples: [] }));
  const answersFolders = new Set(lanes.map((lane) => lane.answersFolder));
  for (const folder of answersFolders) recordAnswers(workload, folder);

  for (let round = 0; round <= runs; round++) {
    console.error(`${workload.name}: ${round === 0 ? "warm-up" : `run ${round} of ${runs}`}`);
    for (const lane of lanes) {
      const { nodeArguments, runsOnce } = contenders[lane.contender];
      if (runsOnce && round < runs) continue;
      clearOutputs(lane.folder);
      const sample = runNode([...nodeArguments(workload), ...(lane.flags ?? [])], { cwd: lane.folder, measureMemory });
      if (round > 0) lane.samples.push(sample);
      if (round === runs) checkAnswers(workload, lane);
      // At once, or the kernel would be writing these files to disk during the next entrant's turn.
      clearOutputs(lane.folder);
    }
    if (round > 0) afterTimedRound?.();
  }

  for (const folder of answersFolders) discardAnswers(folder);
  return lanes.map(({ samples }) => ({
    seconds: median(samples.map((sample) => sample.seconds)),
    peakBytes: measureMemory ? median(samples.map((sample) => sample.peakBytes)) : undefined,
    cpuSeconds: measureMemory ? median(samples.map((sample) => sample.cpuSeconds)) : undefined,
    stdout: samples.at(-1).stdout,
  }));
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
