// The option `ifChanged`. Whatever it cannot be sure of is a reason to run.
import { resolve } from "node:path";
import { findFiles } from "../../../runtime/connectors/input-files.js";
import { pathOfEndpoint } from "../../../runtime/workflow/targets.js";
import type { FlowJob, Overseer } from "../flow-job.js";
import { definitionOf } from "./definition.js";
import { type FileState, firstChanged, signsOf, statesOf } from "./file-states.js";
import { obstacleTo } from "./obstacles.js";
import { readStamp, type Stamp, stampFileOf, writeStamp } from "./stamp.js";

export const skipUnchanged: Overseer = async (job, perform) => {
  const run = async (ranBecause: string) => ({ ...(await perform(job)), ranBecause });
  // If a setting is at fault, the run will say so, and name its step.
  const survey = await surveyOf(job).catch(() => "its files cannot be looked at");
  if (typeof survey === "string") return run(survey);
  const { folder } = job.surroundings;
  const { file, stamp, definition, inputs, outputNames } = survey;

  const changed = stamp === undefined ? "it has no record of an earlier run" : changeIn(stamp, definition, inputs);
  const outputs = changed ?? (await unchangedOutputs(stamp as Stamp, outputNames, folder));
  if (typeof outputs !== "string") {
    const { steps } = stamp as Stamp;
    await writeStamp(file, { definition, inputs, outputs, steps });
    return { threads: 0, spilledBytes: 0, steps, skipped: true };
  }

  const result = await run(outputs);
  const written = await statesOf(outputNames, folder);
  if (typeof written !== "string" && (await areStill(inputs, job)))
    await writeStamp(file, { definition, inputs, outputs: written, steps: result.steps });
  return result;
};

/** All that is known before the flow runs, or else why it cannot be skipped. */
async function surveyOf(job: FlowJob) {
  const obstacle = await obstacleTo(job);
  if (obstacle !== undefined) return obstacle;
  const { folder } = job.surroundings;
  const outputNames = pathsOf(job, "destination");
  if (outputNames.length === 0) return "it writes no file";
  await job.recover([...pathsOf(job, "source"), ...outputNames].map((name) => resolve(folder, name)));
  const file = stampFileOf(folder, job.task, outputNames);
  const stamp = await readStamp(file);
  const inputs = await statesOf(await inputNamesOf(job), folder, stamp?.inputs);
  if (typeof inputs === "string") return `${inputs} is not a plain file`;
  return { file, stamp, definition: definitionOf(job), inputs, outputNames };
}

function pathsOf({ graph, surroundings: { parameters } }: FlowJob, role: "source" | "destination"): string[] {
  return graph.steps.flatMap(({ kind, behavior: { endpoint } }) =>
    kind === role && endpoint ? String(parameters.resolve(pathOfEndpoint(endpoint))) : [],
  );
}

async function inputNamesOf(job: FlowJob): Promise<string[]> {
  const found = await Promise.all(pathsOf(job, "source").map((pattern) => findFiles(pattern, job.surroundings.folder)));
  return found.flat().map(({ name }) => name);
}

function changeIn(stamp: Stamp, definition: string, inputs: readonly FileState[]): string | undefined {
  if (stamp.definition !== definition) return "its code or its parameters have changed";
  const input = firstChanged(stamp.inputs, inputs);
  return input && `${input} has changed`;
}

/** Their states, or else how they differ from what the last run left. */
async function unchangedOutputs(stamp: Stamp, names: readonly string[], folder: string): Promise<FileState[] | string> {
  const outputs = await statesOf(names, folder, stamp.outputs);
  if (typeof outputs === "string") return `${outputs} is missing`;
  const output = firstChanged(stamp.outputs, outputs);
  return output === undefined ? outputs : `${output} has changed`;
}

/** If an input changed while the flow ran, there is no telling which contents the outputs came from. */
async function areStill(inputs: readonly FileState[], job: FlowJob): Promise<boolean> {
  const { folder } = job.surroundings;
  const names = await inputNamesOf(job).catch(() => []);
  const signs = await Promise.all(names.map((name) => signsOf(resolve(folder, name))));
  return (
    names.length === inputs.length &&
    inputs.every((input, index) => input.name === names[index] && input.signs === signs[index]?.signs)
  );
}
