import type {
  FlowDescription,
  PlanDescription,
  StepDescription,
  TaskDescription,
} from "../../compiler/explain/description.js";
import { costText, dotted } from "./figures.js";
import { cacheText, pathsOf, pathText, stepTitle } from "./flow-paths.js";
import { quoted } from "./mermaid-text.js";
import { everyTask, isLoneFlow, linksAmong, outcomesText, withHandlers } from "./task-links.js";

// Only strokes are set, so that the chart suits a light or a dark theme.
const LINK_STYLES = {
  error: "stroke:#d1242f,stroke-width:2px",
  success: "stroke:#1a7f37",
  completion: "stroke:#0969da",
};
const NODE_STYLES = {
  error: LINK_STYLES.error,
  blocking: "stroke:#bf8700,stroke-width:3px",
  helper: "stroke-dasharray:4 3",
};

interface Link {
  readonly line: string;
  readonly style?: keyof typeof LINK_STYLES;
}

/** What is gathered on the way, to be written after the boxes. Ids are numbers, so names are only ever in labels. */
interface Chart {
  readonly ids: ReadonlyMap<TaskDescription, string>;
  readonly links: Link[];
  readonly styled: Record<keyof typeof NODE_STYLES, string[]>;
}

/** The plan as a Mermaid flowchart. */
export function mermaidOf({ task }: PlanDescription): string {
  const chart: Chart = {
    ids: new Map(everyTask([task]).map((each, index) => [each, `t${index}`])),
    links: [],
    styled: { blocking: [], helper: [], error: [] },
  };
  const boxes = task.flow && isLoneFlow(task) ? flowLines(task.flow, "", chart) : taskLines([task], chart);
  const linkStyles = Object.entries(LINK_STYLES).flatMap(([name, style]) => {
    const indexes = chart.links.flatMap((link, index) => (link.style === name ? index : []));
    return indexes.length > 0 ? `linkStyle ${indexes.join(",")} ${style}` : [];
  });
  const nodeStyles = (["blocking", "helper", "error"] as const).flatMap((name) =>
    chart.styled[name].length > 0
      ? [`classDef ${name} ${NODE_STYLES[name]}`, `class ${chart.styled[name].join(",")} ${name}`]
      : [],
  );
  const lines = [...boxes, ...chart.links.map(({ line }) => line), ...linkStyles, ...nodeStyles];
  return `${["flowchart TB", ...indented(lines)].join("\n")}\n`;
}

function taskLines(tasks: readonly TaskDescription[], chart: Chart): string[] {
  const siblings = withHandlers(tasks);
  for (const { from, to, on, text, isAlternative } of linksAmong(siblings)) {
    const line = linkLine(`${chart.ids.get(from)}`, `${chart.ids.get(to)}`, text, isAlternative || on === "event");
    chart.links.push({ line, style: on === "failure" ? "error" : on === "event" ? undefined : on });
  }
  return siblings.flatMap((task) => {
    const id = `${chart.ids.get(task)}`;
    const inside = task.flow ? flowLines(task.flow, id, chart) : taskLines(task.tasks, chart);
    if (inside.length === 0) return `${id}[${quoted(task.name, task.summary, outcomesText(task))}]`;
    return subgraph(id, dotted(task.name, task.kind !== task.name && task.kind, outcomesText(task)), inside);
  });
}

function flowLines(flow: FlowDescription, prefix: string, chart: Chart): string[] {
  const idOf = (step: number) => `${prefix}s${step}`;
  const { paths, errorSteps } = pathsOf(flow);
  for (const path of paths) {
    const line = linkLine(idOf(path.from), idOf(path.to), pathText(path), path.isReference);
    chart.links.push({ line, style: path.isError ? "error" : undefined });
  }
  for (const { id, blocking, role } of flow.steps) {
    if (blocking === "blocking") chart.styled.blocking.push(idOf(id));
    if (role !== undefined) chart.styled.helper.push(idOf(id));
    if (errorSteps.has(id)) chart.styled.error.push(idOf(id));
  }
  const stepsOf = (number?: number) =>
    flow.steps.filter(({ segment }) => segment === number).map((step) => idOf(step.id) + shapeOf(step));
  const segments = flow.segments.flatMap((segment) => {
    const [steps, title] = [stepsOf(segment.number), dotted(`Segment ${segment.number}`, costText(segment))];
    return steps.length > 0 ? subgraph(`${prefix}g${segment.number}`, title, steps) : [];
  });
  return [...segments, ...stepsOf(undefined)];
}

function shapeOf(step: StepDescription): string {
  const label = quoted(stepTitle(step), dotted(step.blocking !== "non-blocking" && step.blocking, cacheText(step)));
  if (step.blocking !== "non-blocking") return `[[${label}]]`;
  return step.kind === "source" || step.kind === "destination" ? `([${label}])` : `[${label}]`;
}

const linkLine = (from: string, to: string, text: string, isDashed: boolean): string =>
  `${from} ${isDashed ? "-.->" : "-->"}${text && `|${quoted(text)}|`} ${to}`;

const subgraph = (id: string, title: string, lines: readonly string[]): string[] => [
  `subgraph ${id}[${quoted(title)}]`,
  ...indented(["direction TB", ...lines]),
  "end",
];

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
