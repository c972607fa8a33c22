// SSIS's data types, in each of the ways that packages write them, and the rowfuse type of each.
import type { DeclaredType } from "../../../dsl/columns/declared-type.js";
import { t } from "../../../dsl/columns/t.js";
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { type Code, call, js, type Value } from "../write/code.js";

export interface SsisType {
  /** As in a cast, without DT_. */
  readonly name: keyof typeof TYPES;
  readonly length?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly codePage?: number;
}

export interface Field {
  readonly name: string;
  readonly type: SsisType;
}

/** What an expression, a statement or a setting can read. */
export interface Readable {
  readonly type: SsisType;
  readonly code: Code;
}

type Builder = [name: keyof typeof t, ...args: Value[]];
type Sizes = Omit<SsisType, "name">;

const UNSIGNED = { unsigned: true };
const within = (value: number | undefined, least: number, most: number) =>
  Math.min(most, Math.max(least, Math.trunc(value ?? 0)));
const text = ({ length = 0 }: Sizes): Builder =>
  length >= 1 ? ["string", within(length, 1, 2 ** 31 - 1)] : ["string"];

/** Each one's number, and how rowfuse declares it. */
const TYPES = {
  I1: [16, ["int", 8]],
  I2: [2, ["int", 16]],
  I4: [3, ["int", 32]],
  I8: [20, ["bigint"]],
  UI1: [17, ["int", 8, UNSIGNED]],
  UI2: [18, ["int", 16, UNSIGNED]],
  UI4: [19, ["int", 32, UNSIGNED]],
  UI8: [21, ["bigint", UNSIGNED]],
  R4: [4, ["float", 32]],
  R8: [5, ["float"]],
  CY: [6, ["decimal", 19, 4]],
  DECIMAL: [14, ({ scale }) => ["decimal", 29, within(scale, 0, 28)]],
  NUMERIC: [
    131,
    ({ precision, scale }) => [
      "decimal",
      within(precision || 18, 1, 38),
      within(scale, 0, within(precision || 18, 1, 38)),
    ],
  ],
  BOOL: [11, ["boolean"]],
  STR: [129, text],
  WSTR: [130, text],
  TEXT: [302, ["string"]],
  NTEXT: [303, ["string"]],
  BYTES: [128, ["bytes"]],
  IMAGE: [301, ["bytes"]],
  GUID: [72, ["uuid"]],
  DATE: [7, ["timestamp"]],
  FILETIME: [64, ["timestamp"]],
  DBDATE: [133, ["date"]],
  DBTIME: [134, ["time"]],
  DBTIME2: [145, ["time"]],
  DBTIMESTAMP: [135, ["timestamp"]],
  DBTIMESTAMP2: [304, ["timestamp"]],
  DBTIMESTAMPOFFSET: [146, ["timestampOffset"]],
} satisfies Record<string, [number, Builder | ((sizes: Sizes) => Builder)]>;

const NAMES = Object.keys(TYPES) as SsisType["name"][];
const SCALED = ["DBTIME2", "DBTIMESTAMP2", "DBTIMESTAMPOFFSET"];
/** A project's parameters have .NET's type codes. */
const TYPE_CODES: Record<number, SsisType["name"]> = {
  3: "BOOL",
  5: "I1",
  6: "UI1",
  7: "I2",
  8: "UI2",
  9: "I4",
  10: "UI4",
  11: "I8",
  12: "UI8",
  13: "R4",
  14: "R8",
  15: "DECIMAL",
  16: "DATE",
  18: "WSTR",
};
const STRING_VARIANT = 8;
const VARIABLE_SCALE = 10;

export const [TEXT, BOOLEAN, INTEGER, MOMENT]: SsisType[] = [
  { name: "WSTR" },
  { name: "BOOL" },
  { name: "I4" },
  { name: "DATE" },
];

/** Of a column of a component, a flat file, a cache or a lookup's reference. */
export function typeOfColumn(column: Xml): SsisType {
  const given = column.get("dataType") ?? column.get("DataType") ?? "";
  const name = NAMES.find(
    (known) => known === given.toUpperCase().replace(/^DT_/, "") || `${TYPES[known][0]}` === given,
  );
  const size = (...names: string[]) => Math.max(...names.map((setting) => column.number(setting)));
  return {
    name: name ?? unmapped(`The column ${column.name} has the unknown type "${given}".`),
    length: size("length", "Length", "MaximumWidth"),
    precision: size("precision", "Precision", "DataPrecision"),
    scale: size("scale", "Scale", "DataScale"),
    codePage: size("codePage", "CodePage"),
  };
}

/** Undefined for an Object. */
export function typeOfVariable(code: number, isOfProject: boolean): SsisType | undefined {
  const name = isOfProject
    ? TYPE_CODES[code]
    : code === STRING_VARIANT
      ? "WSTR"
      : NAMES.find((known) => TYPES[known][0] === code);
  return name && { name, scale: name === "DECIMAL" ? VARIABLE_SCALE : undefined };
}

function builderOf(type: SsisType): Builder {
  const builder: Builder | ((sizes: Sizes) => Builder) = TYPES[type.name][1];
  return typeof builder === "function" ? builder(type) : builder;
}

export const kindOf = (type: SsisType): keyof typeof t => builderOf(type)[0];
export const isText = (type: SsisType): boolean => kindOf(type) === "string";
export const unbounded = (type: SsisType): SsisType => (isText(type) ? { ...type, length: 0 } : type);
export const isSameType = (one: SsisType, other: SsisType): boolean => typeCode(one).text === typeCode(other).text;

export function declaredOf(type: SsisType): DeclaredType {
  const [name, ...args] = builderOf(type);
  return (t[name] as (...given: unknown[]) => DeclaredType)(...args);
}

export function typeCode(type: SsisType, { nullable = false, cuts = false } = {}): Code {
  const [name, ...args] = builderOf(type);
  const code = call(
    `t.${name}`,
    ...args,
    cuts && name === "string" && args.length > 0 ? { onTruncate: "cut" } : undefined,
  );
  return nullable ? js`${code}.nullable()` : code;
}

/** Any column of a data flow can be null. */
export const columnCode = (type: SsisType, cuts = false): Code => typeCode(type, { nullable: true, cuts });

/** What goes between the brackets of a cast. */
export function castOf(type: SsisType): string {
  const [, ...sizes] = builderOf(type);
  const length = within(type.length || 4000, 1, 4000);
  const args: Partial<Record<SsisType["name"], unknown[]>> = {
    STR: [within(type.length || 8000, 1, 8000), type.codePage || 1252],
    WSTR: [length],
    BYTES: [within(type.length || 8000, 1, 8000)],
    TEXT: [type.codePage || 1252],
    NUMERIC: sizes,
    DECIMAL: sizes.slice(1),
  };
  return [
    `DT_${type.name}`,
    ...(SCALED.includes(type.name) ? [within(type.scale, 0, 7)] : (args[type.name] ?? [])),
  ].join(",");
}

/** The format in which rowfuse reads and writes the type's text as SSIS does. Undefined where there is no difference. */
export function formatOf(type: SsisType): string | undefined {
  if (["string", "int", "bigint"].includes(kindOf(type))) return undefined;
  if (type.name === "IMAGE") return "DT_BYTES";
  return SCALED.includes(type.name) ? `DT_${type.name}(${within(type.scale, 0, 7)})` : `DT_${type.name}`;
}
