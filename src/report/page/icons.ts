import { html, type Markup } from "./markup.js";

/** Strokes on a square of 16. */
const ICONS = {
  source: "M2.5 4c0-2.4 11-2.4 11 0s-11 2.4-11 0v8c0 2.4 11 2.4 11 0V4M2.5 8c0 2.4 11 2.4 11 0",
  destination: "M8 2v8M5 7l3 3 3-3M2.5 10v3.5h11V10",
  discard: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  compute: "M12 2.5c-5-1.5-2.5 12.5-8 11M5 6.5h6",
  columns: "M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10",
  filter: "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
  lookup: "M11 7a4 4 0 1 0-8 0 4 4 0 0 0 8 0M10 10l4 4",
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  split: "M8 2v5l-4.5 3v4M8 7l4.5 3v4",
  union: "M8 14V9L3.5 6V2M8 9l4.5-3V2",
  sort: "M3 4h10M3 8h6.5M3 12h3",
  aggregate: "M12 5V3H4l4.5 5L4 13h8v-2",
  count: "M6.5 2.5l-1 11M11 2.5l-1 11M3 6h10.5M2.5 10H13",
  script: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  flow: "M2 2.5h5v4H2zM9 9.5h5v4H9zM4.5 6.5v5H9",
  container: "M2.5 2.5h11v11h-11zM5.5 6.5h5M5.5 9.5h5",
  loop: "M13 8a5 5 0 1 1-1.7-3.8M12 1.5v3.2H8.8",
  set: "M3.5 6h9M3.5 10h9",
  task: "M5 3l8 5-8 5z",
  succeeded: "M4 8.5l3 3 5-6.5",
  failed: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  skipped: "M4.5 8h7",
  restored: "M8 4v4.5h3.5",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7",
};

export type IconName = keyof typeof ICONS;

const KINDS: readonly (readonly [IconName, string])[] = [
  ["source", "source execute sqlCommand"],
  ["destination", "destination"],
  ["discard", "discard"],
  ["columns", "select drop rename copyColumn pivot unpivot"],
  ["filter", "filter notNull distinct percentageSampling rowSampling"],
  ["lookup", "lookup fuzzyLookup termLookup fetch"],
  ["table", "table cache"],
  ["split", "conditionalSplit multicast splitChanges slowlyChangingDimension"],
  ["union", "unionAll merge join mergeJoin"],
  ["sort", "sort orderCheck"],
  ["aggregate", "aggregate fuzzyGrouping termExtraction"],
  ["count", "rowCount rowNumber"],
  ["script", "script arquero"],
  ["flow", "dataFlow"],
  ["container", "workflow sequence parallel"],
  ["loop", "forEach forLoop"],
  ["set", "set"],
  ["task", "operation"],
];

/** For a kind of step or task. */
export const iconOf = (kind: string): IconName =>
  KINDS.find(([, kinds]) => kinds.split(" ").includes(kind))?.[0] ?? "compute";

export const iconDefinitions = (): Markup[] =>
  Object.entries(ICONS).map(([name, path]) => html`<path id="icon-${name}" d="${path}"/>`);

export const iconAt = (name: IconName, x: number, y: number): Markup =>
  html`<use class="icon" href="#icon-${name}" x="${x}" y="${y}"/>`;

export const inlineIcon = (name: IconName): Markup =>
  html`<svg width="16" height="16" aria-hidden="true">${iconAt(name, 0, 0)}</svg>`;
