import type { TaskDescription } from "../../../compiler/explain/description.js";
import { counted } from "../../../dsl/wording.js";
import type { Link } from "../browser/page-data.js";
import { dotted } from "../figures.js";
import type { Box, Size } from "../layout/geometry.js";
import { layOut } from "../layout/lay-out.js";
import { everyTask, linksAmong, withHandlers } from "../task-links.js";
import { type Arrow, drawArrows, labelSize } from "./arrow.js";
import { CARD_HEIGHT, cardWidth, drawCard } from "./card.js";
import { html, type Markup } from "./markup.js";
import { taskCard, taskItem } from "./task-item.js";
import { classesOf, type OutlineEntry, type View } from "./view.js";

const PADDING = 18;
const OPENER_WIDTH = 52;

interface Drawing extends Size {
  readonly picture: Markup;
  readonly isSideways: boolean;
}

export const taskId = (index: number): string => `task${index}`;

/** Links join only tasks of one container, so each container is laid out alone, and is one node of the next. */
export function workflowView(root: TaskDescription, flowViews: ReadonlyMap<TaskDescription, string>): View {
  const tasks = everyTask([root]);
  const indexes = new Map(tasks.map((task, index) => [task, index]));
  const cardOf = (task: TaskDescription) => taskCard(task, taskId(indexes.get(task) ?? 0));
  const links: Link[] = [];

  function drawTasks(contents: readonly TaskDescription[]): Drawing {
    const siblings = withHandlers(contents);
    const width = cardWidth(siblings.map(cardOf));
    const insides = siblings.map((task) => (task.tasks.length > 0 ? drawTasks(task.tasks) : undefined));
    const edges = linksAmong(siblings).map(({ from, to, on, text, isAlternative }) => {
      const spoken = dotted(text || on, isAlternative && "one of several ways in");
      const link = links.push({ from: cardOf(from).id, to: cardOf(to).id, text: spoken }) - 1;
      const arrow: Arrow = { link, text, classes: classesOf({ [on]: true, alternative: isAlternative }) };
      return { from: siblings.indexOf(from), to: siblings.indexOf(to), label: labelSize(arrow), arrow };
    });
    const { nodes, ways, ...layout } = layOut({
      nodes: insides.map((inside) => ({
        width: Math.max(width, inside ? inside.width + 2 * PADDING : 0),
        height: CARD_HEIGHT + (inside ? inside.height + 2 * PADDING : 0),
      })),
      edges,
    });
    const arrows = edges.map(({ arrow }) => arrow);
    const boxes = siblings.map((task, index) => drawTask(task, nodes[index], insides[index]));
    return { ...layout, picture: html`${drawArrows(arrows, ways, layout.isSideways)}${boxes}` };
  }

  function drawTask(task: TaskDescription, box: Box, inside: Drawing | undefined): Markup {
    const { x, y, width, height } = box;
    const card = cardOf(task);
    const flowView = flowViews.get(task);
    if (inside === undefined) return html`${drawCard(card, box)}${flowView && drawOpener(flowView, box)}`;
    return html`
      <rect class="container" x="${x}" y="${y}" width="${width}" height="${height}" rx="8"/>
      ${drawCard(card, { ...box, height: CARD_HEIGHT })}
      <g class="${inside.isSideways ? "sideways" : "downwards"}"
        transform="translate(${x + (width - inside.width) / 2} ${y + CARD_HEIGHT + PADDING})">${inside.picture}</g>`;
  }

  const outlineOf = (contents: readonly TaskDescription[], depth: number): OutlineEntry[] =>
    withHandlers(contents).flatMap((task) => [{ ...cardOf(task), depth }, ...outlineOf(task.tasks, depth + 1)]);

  return {
    ...drawTasks([root]),
    id: "workflow",
    kind: "workflow",
    title: "Workflow",
    summary: dotted(counted(tasks.length, "task"), flowViews.size > 0 && counted(flowViews.size, "data flow")),
    outline: outlineOf([root], 0),
    items: tasks.map((task) => taskItem(task, cardOf(task).id, flowViews.get(task))),
    links,
  };
}

/** For the pointer. The keyboard has the same button in the task's details. */
function drawOpener(view: string, { x, y, width, height }: Box): Markup {
  return html`
    <g class="opener" data-view="${view}" aria-hidden="true"
      transform="translate(${x + width - OPENER_WIDTH - 8} ${y + height - 6})">
      <rect width="${OPENER_WIDTH}" height="17" rx="8.5"/><text x="${OPENER_WIDTH / 2}" y="12">open ›</text>
    </g>`;
}
