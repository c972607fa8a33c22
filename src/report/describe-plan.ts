import type { Compiled } from "../../compiler/compile.js";
import { describeFlow, type Findings } from "../../compiler/explain/describe-flow.js";
import type { PlanDescription, RunDescription } from "../../compiler/explain/description.js";
import { describeTask } from "../../compiler/workflow/describe-workflow.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import type { TaskReport } from "../run/workflow/workflow-report.js";
import { declarationsFrom, withoutLiteralSecrets } from "./declarations.js";

export interface Knowledge {
  readonly root: TaskPlan;
  readonly folder: string;
  readonly secrets: Secrets;
  flowOf(plan: TaskPlan): { readonly compiled: Compiled; readonly findings?: Findings } | undefined;
  readonly run?: RunDescription;
  readonly tasks?: readonly TaskReport[];
}

export function describePlan({ root, folder, secrets, flowOf, run, tasks = [] }: Knowledge): PlanDescription {
  const declarationAt = declarationsFrom(folder);
  const reports = new Map(tasks.map((report) => [report.task, report]));
  const task = describeTask(root, (plan) => {
    const [flow, report] = [flowOf(plan), reports.get(plan.path)];
    const { task, kind, steps, unchanged, ...counts } = report ?? ({} as TaskReport);
    return {
      declared: declarationAt(plan.action.site.location),
      flow: flow && describeFlow(flow.compiled, declarationAt, flow.findings),
      run: report && counts,
    };
  });
  return masked({ version: 1, task, run }, secrets);
}

export const jsonOf = (description: PlanDescription): string => `${JSON.stringify(description, null, 2)}\n`;

/** These are rowfuse's own words, which a secret may spell by chance. */
const FIXED_WORDS = ["kind", "blocking", "how", "mode", "on", "status"];

function masked(description: PlanDescription, secrets: Secrets): PlanDescription {
  const mask = (field: string, value: unknown) =>
    typeof value === "string" && !FIXED_WORDS.includes(field) ? withoutLiteralSecrets(secrets.mask(value)) : value;
  return JSON.parse(JSON.stringify(description, mask));
}
