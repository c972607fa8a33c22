import type { TaskDescription } from "../../../compiler/explain/description.js";
import type { Item } from "../browser/page-data.js";
import { countText, dotted, timeText } from "../figures.js";
import { OUTCOMES, outcomeOf, outcomesText } from "../task-links.js";
import type { Card } from "./card.js";
import { flowSize } from "./flow-view.js";
import { iconOf } from "./icons.js";
import { classesOf } from "./view.js";

export function taskItem(task: TaskDescription, id: string, opens: string | undefined): Item {
  const { name, path, kind, summary, notes, declared, run } = task;
  return {
    id,
    title: name,
    kind: dotted(kind, path !== name && path),
    facts: run
      ? [
          ...OUTCOMES.filter((outcome) => run[outcome] > 0).map((each) => [each, countText(run[each])] as const),
          ["time", timeText(run.milliseconds)],
        ]
      : [],
    remarks: [{ heading: "What it does", lines: [summary, ...notes] }],
    declared,
    opens,
  };
}

export function taskCard(task: TaskDescription, id: string): Card {
  const { name, kind, summary, flow, run } = task;
  const outcome = outcomeOf(task);
  const hasRun = outcome === "succeeded" || outcome === "failed";
  return {
    id,
    title: name,
    caption: run
      ? dotted(outcomesText(task), hasRun && timeText(run.milliseconds), kind.startsWith("for") && summary)
      : flow
        ? flowSize(flow)
        : summary || kind,
    spoken: kind,
    icon: iconOf(kind),
    classes: classesOf({
      endpoint: flow !== undefined,
      failed: outcome === "failed",
      helper: run !== undefined && !hasRun,
    }),
    badge: outcome,
  };
}
