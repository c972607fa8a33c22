import type { ValueType } from "../../../dsl/columns/column-type.js";
import type { ScalarRows } from "../../plan/connectors.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import { isAscii } from "../../values/ascii.js";
import type { Scalar } from "../../values/codec.js";
import { Problem, problemOf, showValue } from "../../values/problem.js";
import { Brake } from "../brake.js";
import type {
  Batches,
  BulkColumn,
  BulkTarget,
  Cell,
  Outputs,
  Parameter,
  RowSink,
  Session,
  Statement,
} from "../dialect.js";
import { bracketed } from "../table-name.js";
import { ByteWriter } from "./byte-writer.js";
import { decodeText, sizeInCodePage } from "./code-pages.js";
import { columnOfMetadata, needsExactReader } from "./exact-reader.js";
import type { ColumnMetadata, Tedious, TediousConnection } from "./tedious.js";
import { columnOf, MOST_BYTES, nativeOf } from "./types.js";
import { asDriverType, type WireType, wireTypeOf } from "./wire-types.js";

const ROW_TOKEN = 0xd1;
const NOTHING = Buffer.alloc(0);
const HINTS = {
  checkConstraints: "CHECK_CONSTRAINTS",
  fireTriggers: "FIRE_TRIGGERS",
  keepNulls: "KEEP_NULLS",
  tableLock: "TABLOCK",
};

export class SqlServerSession implements Session {
  readonly #tedious: Tedious;
  readonly #connection: TediousConnection;
  readonly #release: () => void;

  constructor(tedious: Tedious, connection: TediousConnection, release: () => void) {
    this.#tedious = tedious;
    this.#connection = connection;
    this.#release = release;
  }

  get isOpen(): boolean {
    return !this.#connection.closed && !this.#connection.hasError;
  }

  run({ text, parameters }: Statement, sink?: RowSink): Promise<Outputs> {
    return new Promise((resolve, reject) => {
      const outputs = new Map<string, Cell>();
      const request = new this.#tedious.Request(text, (error) => (error ? reject(error) : resolve(outputs)));
      for (const [index, parameter] of parameters.entries()) {
        const type = this.#wireType(parameterDeclaration(parameter), parameter.type);
        const bytes = new ByteWriter();
        type.write(bytes, parameter.value);
        request.addParameter(`p${index + 1}`, asDriverType(type), bytes.bytes, {
          output: parameter.output !== undefined,
        });
      }
      const brake = new Brake(request);
      let results = 0;
      request.on(
        "columnMetadata",
        (columns: ColumnMetadata[]) => ++results === 1 && sink?.columns(columns.map(columnOfMetadata)),
      );
      request.on("row", (row: { value: Cell; metadata: ColumnMetadata }[]) => {
        if (results === 1) brake.holdFor(sink?.row(row.map(({ value, metadata }) => this.#cellOf(value, metadata))));
      });
      request.on("returnValue", (name: string, value: Cell, metadata: ColumnMetadata) => {
        outputs.set(parameters[Number(name.slice(1)) - 1]?.output ?? name, this.#cellOf(value, metadata));
      });
      // A transaction or a temporary table outlives only a plain batch.
      if ((sink === undefined || sink.isOfScript) && parameters.length === 0) this.#connection.execSqlBatch(request);
      else this.#connection.execSql(request);
    });
  }

  /** The server cannot describe a procedure that fills a temporary table, or whose result depends on its arguments. */
  async describe({ text, parameters }: Statement): Promise<DatabaseColumn[] | undefined> {
    const declarations = parameters.map((parameter, index) => `@p${index + 1} ${parameterDeclaration(parameter)}`);
    const values = [text, declarations.join(", ") || null].map(
      (value): Parameter => ({ type: { kind: "string" }, value }),
    );
    const rows: Record<string, Cell>[] = [];
    let names: string[] = [];
    const sink: RowSink = {
      columns: (columns) => (names = columns.map(({ name }) => name)),
      row: (cells) => void rows.push(Object.fromEntries(names.map((name, index) => [name, cells[index]]))),
    };
    const statement = { text: "exec sp_describe_first_result_set @p1, @p2", parameters: values };
    const isDescribed = await this.run(statement, sink).then(
      () => rows.length > 0,
      () => false,
    );
    if (!isDescribed) return undefined;
    return rows.map((row) =>
      columnOf(String(row.name ?? ""), String(row.system_type_name ?? row.user_type_name), Boolean(row.is_nullable)),
    );
  }

  async bulk({ table, columns, flags }: BulkTarget, batches: Batches): Promise<void> {
    const types = columns.map((column) => this.#wireType(bulkDeclaration(column), column.type));
    // Babelfish would also keep the defaults from columns that are not sent.
    const keepNulls =
      flags?.keepNulls && columns.some(({ column, type }) => type.nullable && column.default !== undefined);
    const hints = Object.entries(HINTS).filter(([flag]) => ({ ...flags, keepNulls })[flag]);
    const list = columns.map(({ column }, index) => `${bracketed(column.name)} ${types[index].declaration}`);
    const encoded = this.#encoded(columns, types, batches);
    // A bad value in the first rows then stops the load before it starts.
    const first = await encoded.next();
    if (first.done) return;
    let thrown: unknown;
    async function* rows(): AsyncGenerator<Buffer[]> {
      try {
        yield first.value as Buffer[];
        yield* encoded;
      } catch (error) {
        thrown = error;
        throw new Error("The load was stopped.");
      }
    }
    await new Promise<void>((resolve, reject) => {
      const load = this.#connection.newBulkLoad(table, {}, (error) => (error ? reject(thrown ?? error) : resolve()));
      for (const [index, { column }] of columns.entries())
        load.addColumn(column.name, asDriverType(types[index]), { nullable: column.type.nullable });
      // Version 19 does not quote a `]` in a name.
      load.getBulkInsertSql = () =>
        `insert bulk ${table} (${list.join(", ")})${hints.length > 0 ? ` with (${hints.map(([, hint]) => hint).join(", ")})` : ""}`;
      this.#connection.execBulkLoad(load, rows());
    });
  }

  begin(): Promise<unknown> {
    return this.run({ text: "begin transaction", parameters: [] });
  }

  commit(): Promise<unknown> {
    return this.run({ text: "commit transaction", parameters: [] });
  }

  async close(): Promise<void> {
    this.#connection.close();
    this.#release();
  }

  /** The driver writes a row's token and then each value, so many rows can pass as the first value of one. */
  async *#encoded(columns: readonly BulkColumn[], types: readonly WireType[], batches: Batches) {
    for await (const rows of batches) {
      const to = new ByteWriter();
      for (const row of rows as ScalarRows) {
        to.integer(ROW_TOKEN, 1);
        for (let index = 0; index < row.length; index++) {
          const { column } = columns[index];
          try {
            this.#refuseMisfit(column, row[index]);
            types[index].write(to, row[index]);
          } catch (thrown) {
            throw thrown instanceof Problem ? problemOf(thrown, column.name) : thrown;
          }
        }
      }
      if (rows.length > 0) yield columns.map((_, index) => (index === 0 ? to.bytes.subarray(1) : NOTHING));
    }
  }

  /** What depends on a code page cannot be checked before here. */
  #refuseMisfit({ name, encoding, native, type, takes }: DatabaseColumn, value: Scalar | null): void {
    if (encoding === undefined && takes === undefined) return;
    let size = value instanceof Uint8Array ? value.length : 0;
    if (typeof value === "string")
      size = encoding === undefined ? 2 * value.length : sizeInCodePage(this.#tedious, value, encoding, name);
    if (size <= (takes ? MOST_BYTES : (type.kind === "string" && type.maxLength) || Infinity)) return;
    throw new Problem("too_long", `${showValue(value)} takes ${size} bytes, and the table's column is ${native}.`, {
      column: name,
    });
  }

  #wireType(declaration: string, from: ValueType): WireType {
    return wireTypeOf(declaration, from, this.#connection.databaseCollation?.toBuffer() ?? new Uint8Array(5));
  }

  #cellOf(value: Cell, { collation, type }: ColumnMetadata): Cell {
    if (typeof value === "number" && needsExactReader(type.name))
      return new Problem("lost_digits", "This version of tedious has read the value as a double.", {
        hint: "Use tedious 19 or 20.",
      });
    const encoding = collation?.encoding;
    return encoding !== undefined && typeof value === "string" ? decodeText(this.#tedious, value, encoding) : value;
  }
}

/** Text goes as Unicode, and a CLR type as its bytes. The server converts them. */
function bulkDeclaration({ column, type: from }: BulkColumn): string {
  const { native, type, takes, limits } = column;
  if (takes === "anything")
    return nativeOf(from, false).replace("nvarchar(max)", "nvarchar(4000)").replace("max", "8000");
  if (type.kind === "string") return nativeOf(type, false);
  return type.kind === "bytes" && limits === undefined ? "varbinary(max)" : native;
}

/** A key has its column's own type, which lets the server use an index. Few lengths make for few cached plans. */
function parameterDeclaration({ type, value, column, output }: Parameter): string {
  if (type.kind !== "string" && type.kind !== "bytes") return column?.native ?? nativeOf(type, false);
  const length = output === undefined ? ((value as string | Uint8Array | null)?.length ?? 0) : Infinity;
  const isNarrow = type.kind === "bytes" || (column?.encoding !== undefined && isAscii((value as string | null) ?? ""));
  const most = isNarrow ? MOST_BYTES : MOST_BYTES / 2;
  return `${type.kind === "bytes" ? "varbinary" : isNarrow ? "varchar" : "nvarchar"}(${length <= most ? most : "max"})`;
}
