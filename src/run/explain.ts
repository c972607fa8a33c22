import { explainPlan } from "../../compiler/explain/explain.js";
import { DataFlow } from "../../dsl/flow/data-flow.js";
import { checkTask, type Task } from "../../dsl/workflow/task.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { asGuest } from "./guest.js";
import { planLoneFlow } from "./lone-flow.js";
import type { RunOptions } from "./options.js";

const FORMATS = ["text", "json", "mermaid", "html"] as const;

/** The options of the run to explain, and the form of the answer. */
export interface ExplainOptions extends RunOptions {
  /** Text for people, which is the default, JSON, a Mermaid flowchart, or a whole web page. */
  readonly format?: (typeof FORMATS)[number];
  /** Adds the generated code to the text. JSON and the page always have it. */
  readonly code?: boolean;
  /** Says how it would be cut into jobs for workers, in place of the text. */
  readonly distributed?: boolean;
}

/**
 * Says how a data flow or a workflow would run, without running it.
 * @example console.log(await explain(load, { code: true }));
 * @example await writeFile("plan.html", await explain(load, { format: "html" }));
 */
export async function explain(given: Task, options: ExplainOptions = {}): Promise<string> {
  const task = checkTask(explain, given);
  return asGuest(options, (options) => explanationOf(task, options));
}

async function explanationOf(
  task: Task,
  { code = false, format = "text", distributed = false, ...runOptions }: ExplainOptions,
): Promise<string> {
  if (!FORMATS.includes(format)) throw invalidOption("format", format, `Give one of ${FORMATS.join(", ")}.`);
  if (distributed && (code || format !== "text"))
    throw invalidOption("distributed", distributed, "It is only text, with no code.");
  if (distributed) return (await import("../spread/explain-spread-run.js")).explainSpreadRun(task, runOptions);
  if (format !== "text") return (await import("../report/plan-report.js")).planReport(task, runOptions, format);
  if (!(task instanceof DataFlow)) return (await import("./workflow/examine.js")).explainTask(task, runOptions, code);
  const { compiled, secrets } = await planLoneFlow(task, runOptions);
  return secrets.mask(explainPlan(compiled, { code }));
}
