import type { LinkDescription, TaskDescription } from "../../compiler/explain/description.js";
import { countText } from "./figures.js";

export const OUTCOMES = ["failed", "succeeded", "restored", "skipped"] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** What leads from one task to another beside it: a precedence constraint, or an event that it handles. */
interface TaskLink {
  readonly from: TaskDescription;
  readonly to: TaskDescription;
  readonly on: LinkDescription["on"] | "event";
  /** Empty for a plain link on success. */
  readonly text: string;
  readonly isAlternative: boolean;
}

/** Tasks, each followed by its handlers, which are drawn beside it. */
export const withHandlers = (tasks: readonly TaskDescription[]): TaskDescription[] =>
  tasks.flatMap((task) => [task, ...withHandlers(task.handlers.map((handler) => handler.task))]);

export const everyTask = (tasks: readonly TaskDescription[]): TaskDescription[] =>
  withHandlers(tasks).flatMap((task) => [task, ...everyTask(task.tasks)]);

export function linksAmong(tasks: readonly TaskDescription[]): TaskLink[] {
  const byPath = new Map(tasks.map((task) => [task.path, task]));
  return tasks.flatMap((task): TaskLink[] => [
    ...task.after.flatMap(({ task: path, on, orSkipped, condition, isAlternative }) => {
      const from = byPath.get(path);
      const words = [on, orSkipped && "or skipped", condition].filter(Boolean).join(" ");
      const text = words === "success" ? "" : words;
      return from ? { from, to: task, on, text, isAlternative } : [];
    }),
    ...task.handlers.map(
      ({ event, task: to }): TaskLink => ({ from: task, to, on: "event", text: `on ${event}`, isAlternative: false }),
    ),
  ]);
}

/** The most telling of a task's outcomes. */
export const outcomeOf = ({ run }: TaskDescription): Outcome | undefined =>
  run && OUTCOMES.find((outcome) => run[outcome] > 0);

export function outcomesText({ run }: TaskDescription): string | undefined {
  if (run === undefined) return undefined;
  const met = OUTCOMES.filter((outcome) => run[outcome] > 0);
  if (met.length === 0) return "not run";
  if (met.length === 1 && run[met[0]] === 1) return met[0];
  return met.map((outcome) => `${countText(run[outcome])} ${outcome}`).join(", ");
}

/** A data flow that is run on its own has no workflow to draw. */
export const isLoneFlow = ({ flow, handlers }: TaskDescription): boolean => flow !== undefined && handlers.length === 0;
