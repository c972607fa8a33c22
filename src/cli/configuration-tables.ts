// Reads the tables that packages take their configurations from.
import { t } from "../../dsl/columns/t.js";
import { connection } from "../../dsl/endpoints/connection.js";
import { amended, RowfuseError } from "../../dsl/errors.js";
import { source } from "../../dsl/index.js";
import { printable } from "../../dsl/wording.js";
import type { Entries, TableRequest, Tables } from "../dtsx/read/configuration-tables.js";
import { collect } from "../run/run.js";

const TEXT = t.string().nullable();
const COLUMNS = { ConfigurationFilter: TEXT, PackagePath: TEXT, ConfiguredValue: TEXT };

/** As SQL Server compares text by default. */
const folded = (text: string | null) => (text ?? "").trimEnd().toLowerCase();

export class ConfigurationTables {
  /** The parameters that their connections take. */
  readonly parameters = new Set<string>();
  readonly #params: Readonly<Record<string, unknown>>;
  readonly #mayRead: (connection: string) => boolean;
  readonly #read = new Map<string, Entries>();
  readonly #wanted = new Map<string, TableRequest>();

  constructor(params: Readonly<Record<string, unknown>>, mayRead: (connection: string) => boolean) {
    this.#params = params;
    this.#mayRead = mayRead;
  }

  /** Converts until no table is wanted. One table may say where the next is, or which package is run. */
  async around<Result>(convert: (tables: Tables) => Promise<Result>): Promise<Result> {
    for (;;) {
      const result = await convert(this.#entriesOf);
      if (this.#wanted.size === 0) return result;
      for (const [key, request] of this.#wanted) this.#read.set(key, await this.#fetch(request));
      this.#wanted.clear();
    }
  }

  readonly known: Tables = (request) => this.#read.get(JSON.stringify(request));

  readonly #entriesOf: Tables = (request) => {
    const key = JSON.stringify(request);
    for (const name of parametersOf(request)) this.parameters.add(name);
    const isPlaced = !request.isComputed || Object.hasOwn(this.#params, request.name);
    if (!this.#read.has(key) && isPlaced && this.#mayRead(request.name)) this.#wanted.set(key, request);
    return this.#read.get(key);
  };

  async #fetch(request: TableRequest): Promise<Entries> {
    const { name, saved, parts, table, filter } = request;
    const given = Object.entries(this.#params).filter(([each]) => parametersOf(request).includes(each));
    try {
      const rows = await collect(source(connection(name, saved, parts).table(table, COLUMNS)), {
        params: Object.fromEntries(given),
      });
      return rows
        .filter((row) => filter === "" || folded(row.ConfigurationFilter) === folded(filter))
        .map((row) => [row.PackagePath ?? "", row.ConfiguredValue ?? ""]);
    } catch (error) {
      if (!(error instanceof RowfuseError)) throw error;
      // SSIS would warn, and go on with the saved values, which are often those of another environment.
      const reason = `The configurations in the table ${printable(table)} cannot be read. ${error.reason}`;
      throw amended(error, { reason, step: undefined, location: undefined });
    }
  }
}

const parametersOf = ({ name }: TableRequest) => [name, `${name}.user`, `${name}.password`];
