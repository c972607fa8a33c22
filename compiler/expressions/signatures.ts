import { type DataType, familyOf, isInteger, isNumber, isTemporal } from "../../runtime/expressions/data-types.js";
import type { Place } from "./expression-error.js";
import type { Term } from "./term.js";

/** What an argument may be. */
export interface Parameter {
  readonly name: string;
  readonly noun: string;
  readonly accepts: (type: DataType) => boolean;
  /** A cast that would make most values acceptable. */
  readonly cast: string;
}

export interface Signature {
  readonly parameters: readonly Parameter[];
  /** Called with arguments that passed. */
  build(operands: readonly Term[], place: Place): Term;
}

const parameter = (noun: string, cast: string, accepts: Parameter["accepts"]) => (name: string) => ({
  name,
  noun,
  cast,
  accepts,
});

export const aString = parameter("a string", "DT_WSTR, 50", (type) => familyOf(type) === "string");
export const anInteger = parameter("an integer", "DT_I4", isInteger);
export const aNumber = parameter("a number", "DT_R8", isNumber);
export const aDate = parameter("a date", "DT_DBTIMESTAMP", isTemporal);
export const aSizedValue = parameter("a string, bytes or a BLOB", "DT_WSTR, 50", (type) =>
  ["string", "bytes", "blob"].includes(familyOf(type)),
);
export const aPlainValue = parameter(
  "a value that is not a BLOB",
  "DT_WSTR, 4000",
  (type) => familyOf(type) !== "blob",
);
export const anyValue = parameter("a value", "", () => true);
