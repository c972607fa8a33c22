import type { Refuse } from "../flow/refusal.js";
import type { ErrorOptions, ErrorRow } from "../flow/side-outputs.js";
import type { Naming } from "./naming.js";

export interface SplitOptions<Row, Using, Mode> extends ErrorOptions<Mode, ErrorRow<Row>, Using>, Naming {}

// The list is not an array type, whose methods would mistype a case called `some` or `find`.
// The symbol, which only arrays have, keeps other objects out of that form.
export type SplitCases<Condition> =
  | { readonly [name: string]: Condition }
  | { readonly [index: number]: readonly [string, Condition]; readonly [Symbol.unscopables]: unknown };

export type CaseName<Cases> = Cases extends readonly (readonly [infer Name extends string, unknown])[]
  ? Name
  : keyof Cases & string;

export type CaseCheck<Cases> =
  Refuse<`A case cannot be called '${Extract<CaseName<Cases>, "otherwise" | "errors">}': the split has an output of that name.`>;
