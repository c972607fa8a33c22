import type { RowfuseError } from "../../dsl/errors.js";
import { masked } from "./values/secrets.js";

/** Something that cannot be converted. The task or component that it is in becomes a placeholder. */
export class Unmapped extends Error {
  readonly kind: Item["kind"];

  constructor(message: string, kind: Item["kind"] = "unmapped") {
    super(message);
    this.kind = kind;
  }
}

export function unmapped(message: string): never {
  throw new Unmapped(message);
}

/** An error as one line of the report. */
export const messageOf = ({ reason, hint }: RowfuseError): string => [reason, hint].join(" ").trim();

/** Something that a person must finish. */
export interface Item {
  readonly kind: "script" | "third-party" | "unmapped" | "invalid";
  /** The way to it in the package. */
  readonly where: string;
  readonly message: string;
  /** It does not stop a run. */
  readonly disabled: boolean;
  /** Where its original code was saved. */
  readonly files: readonly string[];
}

/** Something to know or to set, which needs no change to the code. */
export interface Note {
  readonly where: string;
  readonly message: string;
  /** A run straight from the package shows it too. */
  readonly isWarning: boolean;
}

export class Findings {
  readonly items: Item[] = [];
  readonly notes: Note[] = [];

  add(item: Item): void {
    this.items.push({ ...item, message: masked(item.message) });
  }

  note(where: string, text: string, isWarning = false): void {
    const message = masked(text);
    if (!this.notes.some((note) => note.where === where && note.message === message))
      this.notes.push({ where, message, isWarning });
  }

  warn(where: string, message: string): void {
    this.note(where, message, true);
  }
}
