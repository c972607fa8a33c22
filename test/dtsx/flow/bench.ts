// Many cases share one package, and so one run. Each has its own data flows, and says what they must leave behind.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { Package } from "./builder.ts";
import { flatFileDestination, flatFileSource } from "./endpoints.ts";

const SAVED_SERVER = "Data Source=warehouse;Initial Catalog=dw;Provider=SQLNCLI11.1;Integrated Security=SSPI;";

const linesOf = (rows) => rows.map((row) => `${row}\r\n`).join("");

class Case {
  /** What must be in files, and what queries must give. */
  outputs = new Map();
  queries = new Map();
  /** What must be said of each flow that has to fail. */
  failures = new Map();
  #bench;
  #prefix;
  #count = 0;

  constructor(bench, prefix) {
    this.#bench = bench;
    this.#prefix = prefix;
    this.package = bench.package;
    this.flows = [];
  }

  get flow() {
    return this.flows.at(-1) ?? this.newFlow();
  }

  newFlow(after) {
    this.flows.push(this.package.flow(`${this.#prefix} flow ${this.flows.length}`, after));
    return this.flow;
  }

  /** A flow that runs once the last has succeeded. */
  nextFlow() {
    return this.newFlow(this.flow.name);
  }

  /** Gives a name in C:\Data, which is of a file if there are contents. */
  file(contents, extension = "txt") {
    const name = `${this.#prefix}-${this.#count++}.${extension}`;
    if (contents !== undefined) this.#bench.files[name] = contents;
    return name;
  }

  /** Gives the connection. */
  database(setUp) {
    this.#bench.statements.push(setUp);
    return this.package.connection("Warehouse", "OLEDB", { ConnectionString: SAVED_SERVER });
  }

  parameter(name, value) {
    this.#bench.parameters.push(`${name}=${value}`);
  }

  /** Rows with | between their fields, of which the empty ones are null. */
  given(columns, rows) {
    return flatFileSource(this.flow, this.file(linesOf(rows)), columns, { own: { RetainNulls: true } })[0];
  }

  /** @param expected Rows as `given` takes them, or a function that checks those. */
  expect(rows, names, expected) {
    const file = this.file();
    flatFileDestination(rows, file, names.split(" "));
    this.expectFile(
      file,
      Array.isArray(expected) ? linesOf(expected) : (text) => expected(text.split("\r\n").slice(0, -1)),
    );
  }

  expectFile(file, contents) {
    this.outputs.set(file, contents);
  }

  expectTable(query, rows) {
    this.queries.set(query, rows);
  }

  /** Ends the rows in a file, and starts another flow. */
  expectFailure(rows, reason) {
    flatFileDestination(rows, this.file(), [...new Set(rows.columns.map(({ name }) => name))]);
    this.failures.set(rows.flow.name, reason);
    this.newFlow();
  }
}

export class Bench {
  files = {};
  statements = [];
  parameters = [];

  /** @param cases Functions that build on a Case, by their titles. */
  constructor(name, version, cases) {
    this.package = new Package(name, version);
    this.cases = Object.entries(cases).map(([title, build], place) => {
      const built = new Case(this, `case${place}`);
      build(built);
      return [title, built];
    });
  }

  /** Puts the package and its data in a folder. Gives the database. */
  writeTo(cwd) {
    mkdirSync(join(cwd, "data"));
    writeFileSync(join(cwd, "package.dtsx"), this.package.xml);
    for (const [name, contents] of Object.entries(this.files)) writeFileSync(join(cwd, "data", name), contents);
    const database = new Sqlite(join(cwd, "dw.db"));
    database.exec(["begin", ...this.statements, "commit"].join(";"));
    return database;
  }
}
