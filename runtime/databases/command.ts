import type { ColumnType, Schema } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import { namesOfPlaceholders, type Sql, sql } from "../../dsl/endpoints/sql.js";
import type { RowTask } from "../operators/operator.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import { codecOf, converterOf } from "../values/codecs.js";
import { attempt } from "./attempt.js";
import { cellReader } from "./cells.js";
import { matchColumn } from "./column-matching.js";
import { type Connection, RowRefused } from "./connection.js";
import type { Database } from "./database.js";
import type { Cell, Dialect } from "./dialect.js";
import type { Language } from "./language.js";
import { bound, filled } from "./statement.js";

interface CommandSettings {
  readonly statement: Sql;
  readonly language: Language;
  readonly input: Schema;
  readonly outputs: readonly GuardedColumn[];
}

/** Makes the function that runs a statement for one row. Its outputs are getters, which throw a Problem for a bad value. */
export function commandOf(dialect: Dialect, { statement, language, input, outputs }: CommandSettings) {
  const { hasOutputParameters } = dialect;
  const placed = namesOfPlaceholders(statement, "output");
  const inputs = new Map(input.map(({ name, type }) => [name, { type, convert: converterOf(type, "source") }]));
  const namesArguments = statement.parts.some((part) => typeof part === "string" && /=>|:=/.test(part));

  let translated: Sql | undefined;

  function statementFor(template: Sql, row: Record<string, unknown>): Sql {
    return filled(template, ({ kind, name }) => {
      const given = kind === "column" && inputs.get(name);
      if (given) return bound({ type: given.type, value: given.convert(row[name]) });
      const { type } = outputs.find((column) => column.name === name) as GuardedColumn;
      // Elsewhere a procedure takes a null for each output, and returns them as a row.
      return hasOutputParameters ? bound({ type: widened(type), value: null, output: name }) : sql`null`;
    });
  }

  async function execute(connection: Connection, row: Record<string, unknown>): Promise<object> {
    let columns: readonly DatabaseColumn[] = [];
    let first: readonly Cell[] | undefined;
    translated ??= await language.translate(connection, statement, input);
    const vetted = await connection.vetted(language.typed(statementFor(translated, row), dialect));
    const returned = await connection.run(vetted, {
      columns: (found) => (columns = found),
      row(cells) {
        first ??= cells;
        return undefined;
      },
    });

    function cellOf(output: GuardedColumn): [Pick<DatabaseColumn, "type">, Cell] {
      const place = placed.indexOf(output.name);
      if (place >= 0 && hasOutputParameters)
        return [{ type: widened(output.type) }, returned?.get(output.name) ?? null];
      const isByPlace = place >= 0 && placed.length === columns.length && !namesArguments;
      const column = isByPlace ? columns[place] : matchColumn(output, columns, "The statement's result", "read");
      return [column, first?.[columns.indexOf(column)] ?? null];
    }

    // Getters, so that a bad value is the problem of its own column, whose `onError` then applies.
    const values = {};
    for (const output of outputs) {
      const [column, cell] = cellOf(output);
      const get = () => {
        const scalar = cellReader(column, output.type)(cell);
        return scalar === null ? null : codecOf(output.type).box(scalar);
      };
      Object.defineProperty(values, output.name, { get });
    }
    return values;
  }

  return execute;
}

/** Runs a statement for each row. */
export function commandTask(database: Database, settings: CommandSettings): RowTask {
  const execute = commandOf(database.dialect, settings);
  database.uses.add("command");

  /** A load with rejects has begun before they get here, and another connection would wait for its locks for ever. */
  async function executeWithinLoad(connection: Connection, row: Record<string, unknown>): Promise<object> {
    let values = {};
    const refusal = await attempt(connection, async () => {
      values = await execute(connection, row);
    });
    if (refusal !== undefined) throw refusal;
    return values;
  }

  return {
    row(row) {
      const running = database.transaction.hasBegun
        ? database.transaction.use((connection) => executeWithinLoad(connection, row))
        : database.use((connection) => (database.shared ? executeWithinLoad : execute)(connection, row));
      return running.catch((error) => {
        throw error instanceof RowRefused ? error.problem : error;
      });
    },
  };
}

/** The server rounds an output to its parameter's type, so that has room for the digits that the declared type would lose. */
export function widened(type: ColumnType): ColumnType {
  const withIntegerDigits = (digits: number) =>
    ({ ...type, kind: "decimal", precision: MAX_PRECISION, scale: MAX_PRECISION - digits }) as const;
  if (type.kind === "decimal")
    return withIntegerDigits(Math.min(type.precision - type.scale + 1, MAX_PRECISION - type.scale));
  if (type.kind === "int" || type.kind === "bigint") return withIntegerDigits(20);
  if (type.kind === "float") return { ...type, bits: 64 };
  return type.kind === "date" ? { ...type, kind: "timestamp" } : type;
}
