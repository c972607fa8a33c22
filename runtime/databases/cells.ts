// Turns what drivers read into scalars, by way of text, so that a value which would change is refused.
import type { ColumnType } from "../../dsl/columns/column-type.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import { type Converter, codecOf, converterOf, parserOf } from "../values/codecs.js";
import { Problem, refuse, refuseType } from "../values/problem.js";
import type { Cell } from "./dialect.js";

export function cellReader(column: Pick<DatabaseColumn, "type">, type: ColumnType): Converter<Cell> {
  const accept = converterOf(type, "source");
  if (type.kind === "bytes") return (cell) => accept(cell === null ? null : bytesOf(cell));
  const { format: formatFloat } = codecOf(column.type.kind === "float" ? column.type : { kind: "float", bits: 64 });
  const parse = type.kind === "string" ? accept : parserOf(type);
  const isInteger = type.kind === "int" || type.kind === "bigint";
  const isMidnight = type.kind === "date" && column.type.kind === "timestamp";
  /** The end of a text that says nothing, and that the declared type has no place for. */
  const idle = isInteger && column.type.kind === "decimal" ? /\.0+$/ : isMidnight ? /[ T]00:00:00(\.0+)?$/ : undefined;
  // A padded date is not the database's own text, and it could not be searched for.
  const isPadded = (cell: Cell) =>
    column.type.kind === "date" && type.kind === "date" && typeof cell === "string" && cell !== cell.trim();

  function textOf(cell: Exclude<Cell, null>): string {
    if (typeof cell === "string") return idle === undefined ? cell : cell.replace(idle, "");
    if (typeof cell === "number") return formatFloat(cell);
    if (typeof cell === "boolean") return String(isInteger ? Number(cell) : cell);
    if (typeof cell === "bigint") return String(cell);
    if (cell instanceof Problem) throw cell;
    return refuse(
      "invalid_encoding",
      cell,
      "in the database are not text",
      "Select it as a blob, and declare it t.bytes().",
    );
  }

  /** A larger scale, which is the usual advice, would keep the float's noise. */
  function parseFloating(cell: number, scale: number) {
    try {
      return parse(textOf(cell));
    } catch (thrown) {
      if (!(thrown instanceof Problem) || thrown.code !== "lost_digits") throw thrown;
      const hint = `The database gave a float, as SQLite does for any sum of fractions. Select round(…, ${scale}), or read the rows and .aggregate() them, which is exact.`;
      throw new Problem(thrown.code, thrown.reason, { ...thrown.details, hint });
    }
  }

  return (cell) => {
    // Past 2^53 a double's shortest text is not the integer that it is.
    if (isInteger && typeof cell === "number") return accept(cell);
    if (isPadded(cell)) refuse("invalid_value", cell, "is not a date");
    if (typeof cell === "number" && type.kind === "decimal") return parseFloating(cell, type.scale);
    return parse(cell === null ? null : textOf(cell));
  };
}

function bytesOf(cell: Exclude<Cell, null>): Uint8Array {
  if (cell instanceof Uint8Array) return cell;
  return typeof cell === "string" ? Buffer.from(cell) : refuseType(cell, "bytes");
}

/** Some cells as text that only the same cells share. State files hold hashes of it. */
export function textOfCells(cells: readonly Cell[]): string {
  return JSON.stringify(cells.map((cell) => (cell === null ? null : textOfCell(cell))));
}

export function textOfCell(cell: Exclude<Cell, null>): string {
  if (cell instanceof Problem) return cell.details.value ?? cell.reason;
  return cell instanceof Uint8Array ? Buffer.from(cell).toString("hex") : String(cell);
}

/** A rejected row as JSON. */
export function rawOfCells(names: readonly string[], cells: readonly Cell[]): string {
  const shown = (cell: Cell) => {
    if (cell instanceof Uint8Array) return `0x${Buffer.from(cell).toString("hex")}`;
    if (cell instanceof Problem) return cell.details.value;
    return typeof cell === "bigint" || (typeof cell === "number" && !Number.isFinite(cell)) ? String(cell) : cell;
  };
  return JSON.stringify(Object.fromEntries(names.map((name, index) => [name, shown(cells[index])])));
}
