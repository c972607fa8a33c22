import { counted, printable } from "../../dsl/wording.js";
import type { OperatorStage, SegmentStage } from "../../runtime/plan/plan.js";
import type { Compiled } from "../compile.js";
import type { Step } from "../graph/graph.js";
import { workOf } from "./operator-words.js";
import { segmentsInOrder } from "./segment-order.js";
import { notesOn } from "./step-notes.js";

/** The plan in words: its segments and operators in the order they run, and what the passes decided and why. */
export function explainPlan({ graph, plan }: Compiled, options: { readonly code: boolean }): string {
  const segments = segmentsInOrder(plan);
  const inSegments = new Set(segments.flatMap(({ steps }) => steps));
  const explained = new Set<number>();

  function explainOperator({ kind, steps: [id] }: OperatorStage): string[] {
    const step = graph.steps[id];
    const work = workOf(kind, step);
    // A step that has no generated code appears nowhere else, so its class and notes go here.
    if (inSegments.has(id)) return [`  ${operatorTitle(step)}: ${work}`];
    return [
      `  ${operatorTitle(step)} [${step.behavior.blocking}]: ${work}`,
      ...notesOn(step).map((note) => `      ${note}`),
    ];
  }

  function explainSegment(segment: SegmentStage): string[] {
    const { steps, onCallingThread } = segment;
    const contents = steps.length === 0 ? "lays batches out for a union or a merge" : counted(steps.length, "step");
    const threads = onCallingThread
      ? "on the calling thread, so that closures see each row in order"
      : "on all threads";
    return [
      `  Segment ${segments.indexOf(segment) + 1}: ${contents}${steps.length > 1 ? " fused" : ""}, ${threads}`,
      ...steps.flatMap((id) => [
        `    ${titleOf(graph.steps[id])}`,
        ...notesOn(graph.steps[id]).map((note) => `      ${note}`),
      ]),
    ];
  }

  function explainStage(index: number): string[] {
    const stage = plan.stages[index];
    if (!explained.has(index)) {
      explained.add(index);
      return stage.kind === "segment" ? explainSegment(stage) : explainOperator(stage);
    }
    const { kind, steps } = stage;
    const title = kind === "segment" ? `Segment ${segments.indexOf(stage) + 1}` : operatorTitle(graph.steps[steps[0]]);
    return [`  ${title}, as above`];
  }

  const stepCount = plan.steps.filter(({ hidden }) => !hidden).length;
  const lines = [
    `Data flow ${JSON.stringify(plan.name)}: ${counted(stepCount, "step")} in ${counted(segments.length, "segment")}` +
      (graph.fuses ? "" : " (not optimised: one segment a step)"),
  ];
  for (const [number, { origin, stages }] of plan.phases.entries()) {
    const { name } = plan.steps[plan.stages[origin].steps[0]];
    const isReplay = plan.phases.findIndex((phase) => phase.origin === origin) < number;
    lines.push("", `Phase ${number + 1}: the rows of ${name}${isReplay ? ", held back until now" : ""}`);
    if (!isReplay && plan.stages[origin].inputs.length === 0) lines.push(...explainStage(origin));
    lines.push(...stages.flatMap(explainStage));
  }
  const listings = options.code
    ? segments.map(({ code }, index) => `\n// ---- Segment ${index + 1} ----\n${code}`)
    : [];
  return `${[...lines.map(printable), ...listings].join("\n").trimEnd()}\n`;
}

const nameOf = ({ name, role }: Step) => (role === undefined ? name : `${role} ${name}`);
const operatorTitle = (step: Step) => `Operator "${nameOf(step)}"`;
const titleOf = (step: Step) => `${nameOf(step)} [${step.behavior.blocking}]`;
