import type { SegmentDescription } from "../../compiler/explain/description.js";

const BYTE_UNITS = ["KB", "MB", "GB", "TB"];

/** Grouped by hand, as toLocaleString takes longer to start than a small run takes in all. */
export const countText = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const rowsText = (count: number): string => `${countText(count)} ${count === 1 ? "row" : "rows"}`;

/** Most segments take well under a second, so this is finer than a run's summary. */
export function timeText(milliseconds: number): string {
  if (milliseconds < 0.1) return "<0.1 ms";
  if (milliseconds < 999.5) return `${milliseconds.toFixed(milliseconds < 9.95 ? 1 : 0)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${countText(Math.floor(seconds / 60))} min ${seconds % 60} s`;
}

export function bytesText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), BYTE_UNITS.length);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(amount < 9.95 ? 1 : 0)} ${BYTE_UNITS[power - 1]}`;
}

export const costText = ({ run }: SegmentDescription): string | undefined =>
  run && `${timeText(run.milliseconds)} · ${bytesText(run.peakBytes)}`;

/** The parts that are there, on one line. */
export const dotted = (...parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");
