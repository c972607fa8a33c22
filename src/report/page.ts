import type { PlanDescription } from "../../compiler/explain/description.js";
import { html } from "./page/markup.js";

/** The plan as one self-contained page. */
export function pageOf(plan: PlanDescription): string {
  return html`<!doctype html><meta charset="utf-8"><title>${plan.task.name}</title>
    <pre>${JSON.stringify(plan, null, 2)}</pre>`.text;
}
