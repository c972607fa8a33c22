import { printable } from "../../dsl/wording.js";
import type { Task } from "../../dsl/workflow/task.js";
import { isDevice } from "../../runtime/workflow/targets.js";
import { explain } from "../run/explain.js";
import type { RunOptions } from "../run/options.js";
import type { PipelineCommand } from "./commands.js";

export async function explainCommand(
  task: Task,
  { explanation = {} }: PipelineCommand,
  options: RunOptions,
): Promise<string> {
  const { page, ...how } = explanation;
  const text = await explain(task, { ...options, ...how });
  if (page === undefined) return text;
  await (await (await import("../report/page-file.js")).openPage("--html", page, process.cwd())).write(text);
  return isDevice(page) ? "" : `Wrote ${printable(page)}.\n`;
}
