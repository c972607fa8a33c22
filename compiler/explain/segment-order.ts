import type { Plan, SegmentStage } from "../../runtime/plan/plan.js";

/** A plan's segments in the order that they first run. `explain` and run reports both number them by it, from 1. */
export function segmentsInOrder({ phases, stages, steps }: Plan): SegmentStage[] {
  const running = new Set(phases.flatMap((phase) => phase.stages).map((index) => stages[index]));
  // One that only serves taps is no part of the plan that the user wrote.
  const isTap = (id: number) => steps[id].kind === "viewer" && steps[id].hidden;
  const segments = [...running].filter((stage) => stage.kind === "segment");
  return segments.filter((segment) => segment.steps.length === 0 || !segment.steps.every(isTap));
}
