import { connect } from "node:net";
import type pg from "pg";
import type { ValueType } from "../../../dsl/columns/column-type.js";
import { giveUpAfter } from "../../execution/patience.js";
import type { Scalar } from "../../values/codec.js";
import { codecOf } from "../../values/codecs.js";
import { Brake } from "../brake.js";
import type { Batches, BulkTarget, Outputs, RowSink, Session, Statement } from "../dialect.js";
import { doubleQuoted } from "../statement.js";
import { CopyIn, Description } from "./requests.js";
import { cellParserOf, columnOf, nativeOfField } from "./types.js";

/** These settle how values are written, and change nothing that a query means. */
const SETTINGS = `set datestyle to 'ISO'; set extra_float_digits to 3; set bytea_output to 'hex';
  set client_encoding to 'UTF8'; select scale(0::money::numeric) as scale`;
const CANCEL_REQUEST = 80877102;
const CANCEL_MILLISECONDS = 1000;

export class PostgresSession implements Session {
  isOpen = true;
  readonly #driver: typeof pg;
  readonly #client: pg.Client;
  #moneyScale = 2;
  #isBusy = false;

  constructor(driver: typeof pg, config: pg.ClientConfig) {
    this.#driver = driver;
    this.#client = new driver.Client(config);
    this.#client.on("error", () => {
      this.isOpen = false;
    });
  }

  async open(): Promise<this> {
    try {
      await this.#client.connect();
      const results = (await this.#client.query(SETTINGS)) as unknown as pg.QueryResult[];
      this.#moneyScale = Number(results.at(-1)?.rows[0].scale);
      return this;
    } catch (error) {
      this.#client.connection.stream.destroy();
      throw error;
    }
  }

  run({ text, parameters }: Statement, sink?: RowSink): Promise<Outputs> {
    // Untyped, so that the server takes each as the type that its place calls for.
    const values = parameters.map(({ type, value }) => (value === null ? null : textOf(type)(value)));
    const types = { getTypeParser: (oid: number) => cellParserOf(nativeOfField(oid, -1), this.#moneyScale) };
    const query = new this.#driver.Query({
      text,
      values,
      types,
      rowMode: "array",
      queryMode: "extended",
    } as pg.QueryConfig);
    const brake = new Brake(this.#client.connection.stream);
    let isDescribed = false;
    const describe = (fields: readonly pg.FieldDef[] = []) => {
      if (!isDescribed && fields.length > 0) sink?.columns(columnsOf(fields));
      isDescribed = true;
    };
    const done = new Promise<Outputs>((resolve, reject) => {
      query.on("row", (cells, result) => {
        describe(result?.fields);
        brake.holdFor(sink?.row(cells));
      });
      query.on("end", ({ fields }) => {
        describe(fields);
        resolve(undefined);
      });
      query.on("error", reject);
    });
    return this.#send(query, done).finally(() => brake.release());
  }

  async describe({ text }: Statement) {
    const request = new Description(text);
    const fields = await this.#send(request, request.done);
    return fields && columnsOf(fields);
  }

  bulk({ table, columns }: BulkTarget, rows: Batches): Promise<void> {
    const texts = columns.map(({ type }) => textOf(type));
    const fieldOf = (value: Scalar | null, index: number) =>
      value === null ? "" : `"${texts[index](value).replaceAll('"', '""')}"`;
    async function* lines(): AsyncGenerator<Uint8Array> {
      for await (const some of rows)
        yield some instanceof Uint8Array
          ? some
          : Buffer.from(some.map((row) => `${row.map(fieldOf).join()}\n`).join(""));
    }
    const names = columns.map(({ column }) => doubleQuoted(column.name));
    const request = new CopyIn(`copy ${table} (${names.join(", ")}) from stdin (format csv)`, lines());
    return this.#send(request, request.done);
  }

  begin(): Promise<unknown> {
    return this.run({ text: "begin", parameters: [] });
  }

  commit(): Promise<unknown> {
    return this.run({ text: "commit", parameters: [] });
  }

  async close(): Promise<void> {
    const wasBusy = this.#isBusy && this.isOpen;
    this.isOpen = false;
    this.#client.connection.stream.resume();
    await Promise.all([this.#client.end(), wasBusy && this.#cancel()]);
  }

  async #send<Result>(request: pg.Submittable, done: Promise<Result>): Promise<Result> {
    this.#isBusy = true;
    this.#client.query(request);
    try {
      return await done;
    } catch (error) {
      // Class 57P is the server saying that it will close the connection.
      if (!(error instanceof this.#driver.DatabaseError) || error.code?.startsWith("57P")) this.isOpen = false;
      throw error;
    } finally {
      this.#isBusy = false;
    }
  }

  /** A server that is at work does not notice a closed socket, and would keep its locks until it is done. */
  #cancel(): Promise<unknown> {
    const { host, port, processID, secretKey } = this.#client as pg.Client & { processID: number; secretKey: number };
    const message = Buffer.alloc(16);
    for (const [index, word] of [16, CANCEL_REQUEST, processID, secretKey].entries())
      message.writeInt32BE(word, 4 * index);
    const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
    const stopTiming = giveUpAfter(CANCEL_MILLISECONDS, () => socket.destroy());
    return new Promise((closed) =>
      socket
        .on("error", () => {})
        .on("close", closed)
        .end(message),
    ).finally(stopTiming);
  }
}

function columnsOf(fields: readonly pg.FieldDef[]) {
  return fields.map((field) => columnOf(field.name, nativeOfField(field.dataTypeID, field.dataTypeModifier), true));
}

function textOf(type: ValueType): (value: Scalar) => string {
  const { format } = codecOf(type);
  return type.kind === "bytes" ? (value) => `\\x${format(value)}` : format;
}
