// What a script, a statement or an operation was given, sorted by what may travel.
import { analyzeCallback, type CallbackAnalysis } from "../../../compiler/callbacks/analyze-callback.js";
import { sourcesIn } from "../../../compiler/workflow/settings.js";
import type { ActionOf } from "../../../dsl/workflow/actions.js";
import type { RefSource } from "../../../dsl/workflow/ref.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";

export type ErrandPlan = TaskPlan<"script" | "execute" | "operation">;

/** Where a server is, and how to log in to it. A worker works this out for itself. */
export interface Login {
  readonly url?: unknown;
  readonly connection?: unknown;
  readonly user?: unknown;
}

export const isErrand = (plan: TaskPlan): plan is ErrandPlan =>
  ["script", "execute", "operation"].includes(plan.action.kind);

export function settingsOfErrand({ action }: ErrandPlan): { readonly own: object; readonly login?: Login } {
  if (action.kind === "script") return { own: action.using };
  if (action.kind === "execute") return { own: action.statement, login: action.database.settings() };
  const { server, ...own } = action.settings() as { server?: Login };
  return { own, login: server };
}

/** Both sides list its Refs in this order, and name them by their places. */
export const refsOfErrand = (plan: ErrandPlan): RefSource[] => [...sourcesIn(settingsOfErrand(plan))];

export const analysisOf = ({ run }: ActionOf<"script">): CallbackAnalysis =>
  analyzeCallback(Function.prototype.toString.call(run), { schema: [], usingNames: undefined, allowAsync: true });
