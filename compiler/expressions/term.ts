import type { ColumnType } from "../../dsl/columns/column-type.js";
import type { Operand } from "../../runtime/expressions/casts.js";
import type { DataType } from "../../runtime/expressions/data-types.js";
import type { ExpressionLibrary } from "../../runtime/expressions/library.js";
import { type Code, code, data, fixedName, join } from "../codegen/code.js";
import type { Place } from "./expression-error.js";

/** Where an expression's code will run: in a segment, or on its own. */
export interface Host {
  /** The runtime's expression library. */
  readonly library: Code;
  readonly clock: Code;
  /** The object of the step's `.using()` values. */
  readonly using: Code;
  /** Something made once, and shared by all who ask for the same. */
  constant(hint: string, value: Code): Code;
}

/** Writes an operation on operands that are not null. Each may be mentioned more than once. */
export interface Writer {
  (operands: readonly Code[], host: Host): Code;
  /** Set if it is just one library function. */
  readonly calls?: keyof ExpressionLibrary;
}

type Form =
  | { readonly kind: "literal"; readonly value: Operand | null }
  | { readonly kind: "column"; readonly name: string }
  | { readonly kind: "variable"; readonly key: string; readonly columnType: ColumnType }
  /** A column compared with literal text, which needs no decoding. */
  | { readonly kind: "sameText"; readonly name: string; readonly text: string }
  /** Null if any operand is. With `givesNull` its own result may be null too. */
  | { readonly kind: "operation"; readonly write: Writer; readonly givesNull?: boolean }
  /** These look at nulls themselves, and evaluate only the operands that they need. */
  | { readonly kind: "and" | "or" | "choose" | "isNull" | "replaceNull" };

/** A checked part of an expression. */
export type Term = Form & {
  readonly type: DataType;
  readonly nullable: boolean;
  readonly operands: readonly Term[];
  readonly place: Place;
};

export const BOOLEAN: DataType = { name: "DT_BOOL" };
export const INTEGER: DataType = { name: "DT_I4" };
export const DOUBLE: DataType = { name: "DT_R8" };
export const TEXT: DataType = { name: "DT_WSTR" };

export function literal(value: Operand | null, type: DataType, place: Place): Term {
  return { kind: "literal", value, type, nullable: value === null, operands: [], place };
}

export function operation(type: DataType, operands: readonly Term[], place: Place, write: Writer): Term {
  return { kind: "operation", write, type, nullable: operands.some(({ nullable }) => nullable), operands, place };
}

/** GETDATE() or GETUTCDATE(): nothing else is worked out from nothing. */
export const isClock = ({ kind, operands }: Term): boolean => kind === "operation" && operands.length === 0;

type Argument = Code | string | number;

/** A call of a library function. */
export function call(host: Host, name: keyof ExpressionLibrary, ...operands: readonly Argument[]): Code {
  const list = operands.map((operand) => code`${operand}`);
  return code`${host.library}.${fixedName(name)}(${join(list, ", ")})`;
}

/** The writer of an operation that is one library function. */
export const calling = (name: keyof ExpressionLibrary): Writer =>
  Object.assign((operands: readonly Code[], host: Host) => call(host, name, ...operands), { calls: name });

/** What a library function makes for a type, once. */
export function madeFor(host: Host, name: keyof ExpressionLibrary, type: DataType): Code {
  return host.constant(type.name, call(host, name, data(type)));
}

export function* termsIn(term: Term): Generator<Term> {
  for (const pending = [term]; pending.length > 0; ) {
    const next = pending.pop() as Term;
    yield next;
    pending.push(...next.operands);
  }
}
