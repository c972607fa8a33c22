import type { FlowDescription, StepDescription } from "../../../compiler/explain/description.js";
import { counted } from "../../../dsl/wording.js";
import { bytesText, dotted, rowsText } from "../figures.js";
import { cacheText, type FlowPath, pathsOf, pathText, stepTitle } from "../flow-paths.js";
import { groupedBy } from "../grouped-by.js";
import { labelOf } from "../labels.js";
import { largest } from "../layout/geometry.js";
import { layOut } from "../layout/lay-out.js";
import { type Arrow, drawArrows, labelSize } from "./arrow.js";
import { CARD_HEIGHT, type Card, cardWidth, drawCard } from "./card.js";
import type { ColumnStore } from "./column-store.js";
import { segmentItem, stepItem, tableIndex } from "./flow-items.js";
import { iconOf } from "./icons.js";
import { html } from "./markup.js";
import { drawFrame, drawHeading, emptyFrame, frameAround } from "./segment-frame.js";
import { classesOf, segmentId, stepId, type View } from "./view.js";

const BARS = { "non-blocking": undefined, "partly blocking": "broken", blocking: "whole" } as const;
const MOST_BRANCH_EMS = 11;

interface FlowSetting {
  readonly id: string;
  readonly title: string;
  /** The `id` of the step that failed. */
  readonly failed?: number;
  readonly store: ColumnStore;
}

export function flowView(flow: FlowDescription, { id, title, failed, store }: FlowSetting): View {
  const { steps, segments } = flow;
  const { paths, errorSteps } = pathsOf(flow);
  const cards = steps.map((step) => cardOf(step, id, errorSteps.has(step.id), step.id === failed));
  const arrows = paths.map(arrowOf);
  const { nodes, ways, ...layout } = layOut({
    nodes: steps.map(({ id, segment }) => ({ width: cardWidth([cards[id]]), height: CARD_HEIGHT, group: segment })),
    edges: paths.map(({ from, to }, index) => ({ from, to, label: labelSize(arrows[index]) })),
  });

  const members = groupedBy(steps, ({ segment }) => segment);
  const empty = segments.filter(({ number }) => !members.has(number));
  const frames = segments.map((segment) => {
    const inside = members.get(segment.number)?.map((step) => step.id);
    const box = inside ? frameAround(inside.map((step) => nodes[step])) : emptyFrame(empty.indexOf(segment), layout);
    const key = segmentId(id, segment.number);
    return { box, firstStep: inside?.[0], frame: drawFrame(key, box), heading: drawHeading(key, segment, box) };
  });
  // In the order that Tab takes.
  const headingsBefore = (step?: number) =>
    frames.flatMap(({ firstStep, heading }) => (firstStep === step ? heading : []));
  return {
    ...layout,
    height: largest([layout.height, ...frames.map(({ box }) => box.y + box.height)]),
    id,
    kind: "flow",
    title,
    summary: flowSummary(flow),
    picture: html`
      ${frames.map(({ frame }) => frame)}
      ${drawArrows(arrows, ways, layout.isSideways)}
      ${cards.map((card, step) => [headingsBefore(step), drawCard(card, nodes[step])])}
      ${headingsBefore(undefined)}`,
    outline: cards.map((card) => ({ ...card, depth: 0 })),
    items: [
      ...steps.map((step) => stepItem(step, flow, id, store)),
      ...segments.map((segment) => segmentItem(segment, members.get(segment.number)?.length ?? 0, id)),
    ],
    links: paths.map((path) => ({
      from: stepId(id, path.from),
      table: tableIndex(flow, path.from, path.output),
      to: stepId(id, path.to),
      text: pathText(path),
    })),
  };
}

export function flowSize({ steps, segments }: FlowDescription): string {
  const written = steps.filter(({ role }) => role === undefined);
  return `${counted(written.length, "step")} in ${counted(segments.length, "segment")}`;
}

function flowSummary(flow: FlowDescription): string {
  const { isOptimized, run } = flow;
  return dotted(
    flowSize(flow),
    !isOptimized && "not optimised",
    run?.isUnchanged ? "unchanged, so not run again" : run && counted(run.threads, "thread"),
    run && !run.isUnchanged && `${bytesText(run.peakBytes)} at peak`,
    run && run.spilledBytes > 0 && `${bytesText(run.spilledBytes)} spilled`,
  );
}

function cardOf(step: StepDescription, view: string, isOnErrorPath: boolean, hasFailed: boolean): Card {
  const { kind, role, blocking } = step;
  const isEndpoint = kind === "source" || kind === "destination";
  return {
    id: stepId(view, step.id),
    title: stepTitle(step),
    caption: dotted(cacheText(step) ?? kind, blocking !== "non-blocking" && blocking),
    spoken: dotted(isOnErrorPath && "on an error path", hasFailed && "failed"),
    icon: isOnErrorPath ? "warning" : iconOf(kind),
    classes: classesOf({ endpoint: isEndpoint, helper: role !== undefined, error: isOnErrorPath, failed: hasFailed }),
    bar: BARS[blocking],
    badge: hasFailed ? "failed" : undefined,
  };
}

function arrowOf({ branch, rows, isError, isReference }: FlowPath, link: number): Arrow {
  return {
    link,
    // The name is cut first, so that the count never is.
    text: dotted(branch && labelOf(branch, MOST_BRANCH_EMS), rows !== undefined && rowsText(rows)),
    classes: classesOf({ error: isError, reference: isReference }),
  };
}
