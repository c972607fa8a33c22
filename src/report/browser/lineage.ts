import type { Column, Link, TablePlace } from "./page-data.js";
import type { Plan } from "./plan.js";

/** A column at one step. */
export interface Stop {
  readonly place: TablePlace;
  readonly column: Column;
}

export interface Lineage {
  /** Each column that the values pass through, nearest first. */
  readonly stops: readonly Stop[];
  carries(link: Link): boolean;
}

export function trace(plan: Plan, start: Stop): Lineage {
  // A map's loop also reaches what is added during it.
  const stops = new Map([[`${start.place},${start.column.name}`, start]]);
  const hops = new Set<string>();
  for (const { place, column } of stops.values()) {
    const reads = plan.table(place)?.reads ?? [];
    for (const [read, name] of column.from) {
      const [origin, key] = [reads[read], `${reads[read]},${name}`];
      hops.add(`${origin},${place[0]}`);
      const table = stops.has(key) ? undefined : plan.table(origin);
      const found = table && plan.columnsOf(table).find((each) => each.name === name);
      if (found) stops.set(key, { place: origin, column: found });
    }
  }
  return { stops: [...stops.values()], carries: ({ from, table, to }) => hops.has(`${from},${table},${to}`) };
}

/** How a column is made at its step, unless it is only passed on. */
export function changeAt({ name, from }: Column): { how: string; columns: string[] } | undefined {
  if (from.length === 0) return { how: "starts", columns: [] };
  const changed = from.filter(([, column, how]) => how !== "copied" || column !== name);
  if (changed.length === 0) return undefined;
  return { how: changed[0][2], columns: [...new Set(changed.map(([, column]) => column))] };
}
