import type { Item, Link } from "../browser/page-data.js";
import type { Size } from "../layout/geometry.js";
import type { IconName } from "./icons.js";
import type { Markup } from "./markup.js";

/** One graph of the page: the workflow, or a data flow. */
export interface View extends Size {
  readonly id: string;
  readonly kind: "workflow" | "flow";
  readonly title: string;
  readonly summary: string;
  readonly isSideways: boolean;
  readonly picture: Markup;
  readonly outline: readonly OutlineEntry[];
  readonly items: readonly Item[];
  readonly links: readonly Link[];
}

export interface OutlineEntry {
  readonly id: string;
  readonly title: string;
  readonly icon: IconName;
  readonly depth: number;
  readonly classes: string;
}

export const stepId = (view: string, step: number): string => `${view}-step${step}`;

export const segmentId = (view: string, segment: number): string => `${view}-segment${segment}`;

export const classesOf = (flags: Readonly<Record<string, boolean>>): string =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
