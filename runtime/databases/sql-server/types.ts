import type { ValueType } from "../../../dsl/columns/column-type.js";
import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { TICKS_PER_MINUTE } from "../../../dsl/values/calendar.js";
import type { DatabaseColumn, Limits } from "../../plan/database-column.js";
import { columnReader, decimalHolding, fractionLimit, type Holding, integerNative, plain } from "../native-types.js";

/** Longer values need a `(max)` type. */
export const MOST_BYTES = 8000;
/** The most that an index's key holds. */
const MOST_KEY_BYTES = 900;

const FINITE: Limits = { refuses: ["NaN", "infinity"] };
const narrowText = (maxLength?: number): Holding => ({ type: { kind: "string", maxLength } });
const wideText = (most?: number): Holding => ({
  ...narrowText(most),
  limits: most === undefined ? undefined : { length: { unit: "UTF-16 units", most } },
});
const bytes =
  (isFixed: boolean) =>
  (most?: number): Holding => ({
    type: { kind: "bytes" },
    limits: most === undefined ? undefined : { length: { unit: "bytes", most, isFixed } },
  });
/** These cannot be compared. */
const large = (kind: "string" | "bytes") => (): Holding => ({ type: { kind }, isUnsearchable: true });
const fractional =
  (kind: "time" | "timestamp" | "timestampOffset") =>
  (digits = 7): Holding => ({
    type: { kind },
    limits: fractionLimit(digits),
  });

/** Any other type is a CLR type, such as geography, and is its bytes. */
export const columnOf = columnReader(
  {
    bit: plain({ kind: "boolean" }),
    tinyint: plain({ kind: "int", bits: 8, unsigned: true }),
    smallint: plain({ kind: "int", bits: 16 }),
    int: plain({ kind: "int", bits: 32 }),
    bigint: plain({ kind: "bigint" }),
    real: plain({ kind: "float", bits: 32 }, FINITE),
    float: plain({ kind: "float", bits: 64 }, FINITE),
    decimal: decimalHolding,
    numeric: decimalHolding,
    money: plain(
      { kind: "decimal", precision: 19, scale: 4 },
      { range: ["-922337203685477.5808", "922337203685477.5807"] },
    ),
    smallmoney: plain({ kind: "decimal", precision: 10, scale: 4 }, { range: ["-214748.3648", "214748.3647"] }),
    char: narrowText,
    varchar: narrowText,
    nchar: wideText,
    nvarchar: wideText,
    text: large("string"),
    ntext: large("string"),
    xml: large("string"),
    json: large("string"),
    binary: bytes(true),
    varbinary: bytes(false),
    uniqueidentifier: plain({ kind: "uuid" }),
    date: plain({ kind: "date" }),
    time: fractional("time"),
    datetime2: fractional("timestamp"),
    datetimeoffset: fractional("timestampOffset"),
    datetime: plain(
      { kind: "timestamp" },
      { countsThirds: true, range: ["1753-01-01 00:00:00", "9999-12-31 23:59:59.997"] },
    ),
    smalldatetime: plain(
      { kind: "timestamp" },
      { step: TICKS_PER_MINUTE, range: ["1900-01-01 00:00:00", "2079-06-06 23:59:00"] },
    ),
    sql_variant: () => ({ type: { kind: "string" }, takes: "anything", limits: FINITE }),
  },
  large("bytes"),
);

const NATIVES = {
  boolean: "bit",
  uuid: "uniqueidentifier",
  date: "date",
  time: "time(7)",
  timestamp: "datetime2(7)",
  timestampOffset: "datetimeoffset(7)",
};

export function nativeOf(type: ValueType, isKey: boolean): string {
  switch (type.kind) {
    case "string": {
      const { maxLength = Infinity } = type;
      return `nvarchar(${2 * maxLength <= MOST_BYTES ? maxLength : isKey ? MOST_KEY_BYTES / 2 : "max"})`;
    }
    case "bytes":
      return `varbinary(${isKey ? MOST_KEY_BYTES : "max"})`;
    case "int":
    case "bigint":
      return type.kind === "int" && type.bits === 8 && type.unsigned
        ? "tinyint"
        : integerNative(type).replace("integer", "int");
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "float":
      return type.bits === 32 ? "real" : "float";
    default:
      return NATIVES[type.kind];
  }
}

export function differ(one: Sql, other: Sql, column: DatabaseColumn): Sql {
  const ofNulls = sql`(${one} is null and ${other} is not null) or (${one} is not null and ${other} is null)`;
  return sql`${valuesDiffer(one, other, column)} or ${ofNulls}`;
}

/** Its own `<>` overlooks case, trailing spaces, trailing zero bytes and offsets. */
function valuesDiffer(one: Sql, other: Sql, { type, limits, takes }: DatabaseColumn): Sql {
  if (type.kind === "timestampOffset") return sql`cast(${one} as varchar(40)) <> cast(${other} as varchar(40))`;
  if (type.kind !== "string" && type.kind !== "bytes") return sql`${one} <> ${other}`;
  const isLong = type.kind === "string" ? !takes && 2 * (type.maxLength ?? Infinity) > MOST_BYTES : !limits;
  const [left, right] = [one, other].map((value) =>
    !isLong
      ? sql`cast(${value} as varbinary(8000))`
      : sql`cast(${type.kind === "string" ? sql`cast(${value} as nvarchar(max))` : value} as varbinary(max))`,
  );
  return sql`${left} <> ${right} or datalength(${left}) <> datalength(${right})`;
}
