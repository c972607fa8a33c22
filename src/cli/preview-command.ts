import { CancelledError } from "../../dsl/errors.js";
import { counted, printable } from "../../dsl/wording.js";
import type { Task } from "../../dsl/workflow/task.js";
import { cancelled } from "../../runtime/execution/step-errors.js";
import type { TextRow } from "../../runtime/operators/operator.js";
import { dryFlowOf } from "../dry/dry-flow.js";
import { previewOf } from "../dry/preview.js";
import type { RunOptions } from "../run/options.js";
import { ask } from "../viewer/ask.js";
import { PAGE_ROWS, pageOf } from "../viewer/row-page.js";
import type { PreviewRequest } from "./commands.js";

const PROMPT = "space: next page   q: quit ";

/** Prints the first page of rows, and on a terminal more for as long as they are asked for. */
export async function previewCommand(task: Task, request: PreviewRequest, options: RunOptions): Promise<string> {
  const { rows: pageRows = PAGE_ROWS, output, ...choice } = request;
  const { stdin, stdout } = process;
  const flow = await dryFlowOf(task, choice, options);
  const { heading, columns, watch } = previewOf(flow, choice.step, output);
  const { secrets } = flow.surroundings.parameters.inputs;
  const page: TextRow[] = [];
  let shown = 0;
  let hasSeenEnough = false;

  function print(): void {
    const above = shown > 0 ? [] : heading.map((line) => printable(secrets.mask(line)));
    stdout.write([...above, "", pageOf(columns, page, shown + 1, stdout, secrets)].join("\n"));
    shown += page.splice(0).length;
  }

  async function see(rows: Iterable<TextRow>, signal: AbortSignal): Promise<void> {
    for (const row of rows) {
      if (page.push(row) < pageRows) continue;
      print();
      hasSeenEnough = !(stdin.isTTY && stdout.isTTY) || (await ask(stdout, PROMPT, " q", signal)) === "q";
      if (hasSeenEnough) throw cancelled();
    }
  }

  try {
    await watch({ see }, options);
  } catch (error) {
    if (hasSeenEnough && error instanceof CancelledError) return "";
    if (page.length > 0) print();
    throw error;
  }
  if (page.length > 0 || shown === 0) print();
  return `\n${counted(shown, "row")} in all.\n`;
}
