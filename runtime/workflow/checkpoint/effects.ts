// What a task did to files and tables, as one of its values. It is stored with its commit, and undone with it.
import { sep } from "node:path";
import type { Touch } from "../touches.js";
import type { Entry } from "./format.js";
import type { Key } from "./progress.js";
import type { Slot } from "./slots.js";

export interface Effect extends Pick<Touch, "name" | "database" | "from"> {
  /** A flow `loads` the files that all its rows come from. A task in a pass `serves` the file that the pass is for. */
  readonly does: Touch["does"] | "loads" | "serves";
  /** Of a file that was read. */
  readonly identity?: string;
}

/** A flow's files are known only once it has been probed, so they are asked for as late as can be. */
export interface Effects {
  list: readonly Effect[] | (() => readonly Effect[]);
}

export const EFFECTS: Slot<Effects> = {
  id: "effects",
  encode: ({ list }) =>
    (typeof list === "function" ? list() : list).map(({ does, name, database, from, identity }) => [
      does,
      name,
      database ?? null,
      from ?? null,
      identity ?? null,
    ]),
  decode: (rows) => ({
    list: (rows as (string | null)[][]).map((row) => {
      const [does, name, database, from, identity] = row.map((text) => text ?? undefined);
      return { does, name, database, from, identity } as Effect;
    }),
  }),
};

/** Those of the entry's task, or of each task in its transaction. */
export function effectsIn({ values = [] }: Entry): { task: Key; effects: readonly Effect[] }[] {
  return values.flatMap(([task, id, stored]) =>
    id === EFFECTS.id && Array.isArray(stored) ? { task, effects: EFFECTS.decode(stored).list as Effect[] } : [],
  );
}

/** Where a name holds a secret, the worst is assumed. */
export function withoutSecrets(effects: readonly Effect[], canStore: (text: string) => boolean): Effect[] {
  const isPlain = ({ name, from = "" }: Effect) => canStore(name) && canStore(from);
  const hidesInput = effects.some((effect) => effect.does === "loads" && !isPlain(effect));
  return effects.flatMap((effect): Effect | Effect[] => {
    const { does, database } = effect;
    if (does === "acts" || isPlain(effect))
      return hidesInput && does === "loads" ? { ...effect, does: "reads" } : effect;
    if (does === "adds" || does === "revises") return { does: "acts", name: "added rows", database };
    return database === undefined && (does === "replaces" || does === "changes") ? { does: "changes", name: sep } : [];
  });
}

/** Stands for the work in a checkpoint that was written before effects were noted. */
export const unknownEffects = (): Entry => ({
  values: [
    [
      [],
      EFFECTS.id,
      EFFECTS.encode({ list: [{ does: "acts", name: "did work that the checkpoint does not describe" }] }) ?? null,
    ],
  ],
});
