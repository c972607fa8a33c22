import { listed, printable } from "../../dsl/wording.js";
import { isReplay, type Leg } from "../../runtime/plan/spread.js";
import type { Step } from "../graph/graph.js";
import type { Spread } from "../spread/spread-plan.js";

/** @param partsOf Says how a source's rows are shared out among jobs. */
export function explainSpread(
  { compiled: { graph, plan }, spread }: Spread,
  partsOf: (source: Step) => string,
): string {
  const { legs, rests, repartitioned, confined } = spread;
  const stepOf = (stage: number) => graph.steps[plan.stages[stage].steps[0]];
  const nameOf = (stage: number) => JSON.stringify(stepOf(stage).name);

  function inputOf({ from, phase }: Leg): string {
    if (isReplay(from)) return `a job for each of stage ${from.leg + 1}'s`;
    if (from !== "origin")
      return `a job for each bucket of keys, which matches the two sides of ${nameOf(from.matches)}`;
    const { origin } = plan.phases[phase];
    const { kind } = plan.stages[origin];
    if (kind === "source") return `${nameOf(origin)}, ${partsOf(stepOf(origin))}`;
    if (kind === "sort") return `${nameOf(origin)}, a job for each range of keys, which merges the runs`;
    return `${nameOf(origin)}, one job, which ${kind === "aggregate" ? "combines the groups" : "gives the rows that nothing matched"}`;
  }

  function leaves(stage: number): string[] {
    const words = {
      sort: "a sorted run",
      aggregate: "partial groups",
      table: repartitioned.includes(stage) ? "the right rows, in buckets" : "a table, which each job reads whole,",
    }[plan.stages[stage].kind as "sort"];
    return words === undefined ? [] : [`  leaves ${words} for ${nameOf(stage)}`];
  }

  function namesIn(stages: readonly number[]): string[] {
    const steps = stages.flatMap((stage) => plan.stages[stage].steps).map((id) => graph.steps[id]);
    return [...new Set(steps.flatMap(({ name, role }) => (role ? [] : name)))];
  }

  const runs = (names: readonly string[]) => (names.length > 0 ? [`  runs: ${names.join(", ")}`] : []);
  const here = rests.flatMap(({ stages, from }, phase) => (from ? stages : [plan.phases[phase].origin, ...stages]));
  const isDestination = (stage: number) => plan.stages[stage].kind === "destination";
  const written = namesIn(here.filter(isDestination));
  // A worker may lay out the rows for such a step, but that is not to run it.
  const elsewhere = [...written, ...confined.map(({ step }) => graph.steps[step].name)];
  const lines = [
    `Data flow ${JSON.stringify(plan.name)}, distributed`,
    ...legs.flatMap((leg, index) => [
      "",
      `Stage ${index + 1}${afterWhich(leg)}: ${inputOf(leg)}`,
      ...runs(namesIn(leg.stages).filter((name) => !elsewhere.includes(name))),
      ...leg.stages.flatMap(leaves),
    ]),
    "",
    "Final job, in the process that submits the run",
    ...runs(namesIn(here).filter((name) => !written.includes(name))),
    ...(written.length > 0 ? [`  writes and commits: ${written.join(", ")}`] : []),
    ...(confined.length > 0 ? ["", "These have to run in one place, and so has all that follows them:"] : []),
    ...confined.map(({ step, reason }) => `  ${graph.steps[step].name}: ${reason}`),
  ];
  return `${lines.map(printable).join("\n")}\n`;
}

function afterWhich({ needs }: Leg): string {
  const numbers = [...new Set(needs)].sort((one, other) => one - other).map((need) => String(need + 1));
  return numbers.length > 0 ? `, after ${listed(numbers)}` : "";
}
