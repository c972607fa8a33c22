import { misuse } from "../errors.js";
import type { Ref, Setting } from "../workflow/ref.js";

/** A value that a step supplies as it runs: a row's column, one of its outputs, or the keys that a lookup wants. */
export interface Placeholder {
  readonly kind: "column" | "output" | "keys";
  readonly name: string;
}

/** Text whose markers are yet to be found, and the values for them. */
export interface Marked {
  readonly kind: "marked";
  readonly text: Setting<string>;
  readonly values: readonly Sql[] | Readonly<Record<string, Sql>>;
}

/** Only a plain string is SQL text. The rest is quoted or bound. */
export type SqlPart =
  | string
  | { readonly kind: "identifier"; readonly name: Setting<string> }
  | { readonly kind: "raw"; readonly text: Ref<string> }
  | { readonly kind: "value"; readonly value: unknown }
  | { readonly kind: "sets"; readonly variable: Ref }
  | Marked
  | Placeholder;

/** A statement or a piece of one, with its values kept apart from its text. */
export class Sql {
  readonly parts: readonly SqlPart[];

  constructor(parts: readonly SqlPart[]) {
    this.parts = Object.freeze(parts);
  }

  /** Always throws, so that an untagged template cannot put "[object Object]" in a statement. */
  toString(): never {
    throw misuse(
      this.toString,
      "A piece of SQL, or a column in one, is not a value, so it cannot be turned into text or computed with.",
      "Put it in a template tagged with sql. Compute in SQL, or with .derive() beforehand.",
    );
  }
}
