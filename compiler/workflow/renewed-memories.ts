import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { isInMemory } from "../../runtime/workflow/memories.js";
import { isLoop, type TaskPlan } from "../../runtime/workflow/plan.js";
import { insideOf, type Outline } from "./outline.js";

/** Gives, for the workflow and for each loop, the recordsets and caches that only its own tasks fill. */
export function findRenewed(outline: Outline): { ofRun: EndpointSpec[]; ofPass: Map<TaskPlan, EndpointSpec[]> } {
  function filledOnlyBy(tasks: readonly TaskPlan[]): EndpointSpec[] {
    const filled = new Set(tasks.flatMap(({ destinations }) => destinations.filter(isInMemory)));
    // A flow that reads what it replaces builds on the old rows.
    const isOwn = (spec: EndpointSpec) => (plan: TaskPlan) =>
      !plan.destinations.includes(spec) || (tasks.includes(plan) && !plan.sources.includes(spec));
    return [...filled].filter((spec) => outline.plans.every(isOwn(spec)));
  }
  return {
    ofRun: filledOnlyBy(outline.plans),
    ofPass: new Map(outline.plans.filter(isLoop).map((loop) => [loop, filledOnlyBy(insideOf(loop))])),
  };
}
