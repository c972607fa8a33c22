import { mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { printable } from "../../dsl/wording.js";
import { writeFailure } from "../../runtime/connectors/output-file.js";
import type { WorkflowEvent } from "../../runtime/workflow/job.js";
import { durationText } from "./summary.js";

interface LogSettings {
  /** Where the events are added as JSON Lines. */
  readonly file: string | undefined;
  /** The types of event to print, if not all. */
  readonly shown: readonly WorkflowEvent["type"][] | undefined;
  print(line: string): void;
}

const LONGEST_WORD = "succeeded".length;

/** Writes each event at once, so that a kill loses none. */
export function eventLog({ file, shown, print }: LogSettings): (event: WorkflowEvent) => void {
  const append = file === undefined ? undefined : appenderTo(file);
  return (event) => {
    append?.(`${JSON.stringify(event)}\n`);
    if (shown?.includes(event.type) === false) return;
    print(lineOf(event));
  };
}

function lineOf({ time, type, task, outcome, milliseconds, message }: WorkflowEvent): string {
  const clock = new Date(time).toTimeString().slice(0, 8);
  const word = (outcome ?? (type === "start" ? "started" : type === "message" ? "says" : type)).padEnd(LONGEST_WORD);
  const [first, ...more] = message?.split("\n").map(printable) ?? [];
  const detail =
    first !== undefined ? `: ${first}` : milliseconds !== undefined ? ` (${durationText(milliseconds)})` : "";
  const margin = " ".repeat(clock.length + word.length + 2);
  return [`${clock} ${word} ${printable(task)}${detail}`, ...more.map((line) => margin + line), ""].join("\n");
}

function appenderTo(file: string): (line: string) => void {
  function attempt<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (cause) {
      return writeFailure(file)(cause as Error);
    }
  }
  attempt(() => mkdirSync(dirname(file), { recursive: true }));
  const descriptor = attempt(() => openSync(file, "a"));
  return (line) => attempt(() => writeFileSync(descriptor, line));
}
