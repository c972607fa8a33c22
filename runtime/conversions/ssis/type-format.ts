// A format that is the name of an SSIS type, such as "DT_CY", "DT_DBTIMESTAMP2(3)" or "DT_DBDATE fast".

import type { ValueType } from "../../../dsl/columns/column-type.js";
import { describeValueType } from "../../../dsl/columns/column-type.js";
import {
  DATA_TYPES,
  type DataType,
  type DataTypeName,
  isTemporal,
  parametersOf,
} from "../../expressions/data-types.js";
import { refuseFormat } from "../notation.js";

const NAMES: readonly DataTypeName[] = [
  "DT_BOOL",
  "DT_I8",
  "DT_R4",
  "DT_R8",
  "DT_CY",
  "DT_DECIMAL",
  "DT_NUMERIC",
  "DT_GUID",
  "DT_BYTES",
  "DT_DATE",
  "DT_DBDATE",
  "DT_DBTIME",
  "DT_DBTIME2",
  "DT_DBTIMESTAMP",
  "DT_DBTIMESTAMP2",
  "DT_DBTIMESTAMPOFFSET",
  "DT_FILETIME",
];

export const isTypeFormat = (format: string | undefined): format is string => /^DT_[^/]*$/.test(format ?? "");

/** A number has its column's precision and scale, so only a date or a time can have a parameter. */
const takesScale = (name: DataTypeName) => isTemporal({ name }) && parametersOf(name).scale !== undefined;

/** The type that a format names, which must be one for this kind of column. */
export function typeOfFormat(format: string, column: ValueType): DataType {
  const kind = column.kind === "int" ? "bigint" : column.kind;
  const fitting = NAMES.filter((name) => DATA_TYPES[name].values.kind === kind);
  const [, given, scale, fast] = /^(\w+)(?:\(([0-7])\))?( fast)?$/.exec(format) ?? [];
  const name = fitting.find((each) => each === given && takesScale(each) === (scale !== undefined));
  if (name !== undefined && (!fast || isTemporal({ name })))
    return scale === undefined ? { name } : { name, scale: Number(scale) };
  const choices = fitting.map((each) => (takesScale(each) ? `${each}(0 to 7)` : each));
  refuseFormat(format, `is no SSIS type for a ${describeValueType(column)}`, `Give ${choices.join(" or ")}.`);
}
