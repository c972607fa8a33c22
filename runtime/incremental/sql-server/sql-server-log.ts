// SQL Server's change data capture, through the functions that it makes for each capture instance.
import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { RunError } from "../../../dsl/errors.js";
import { textOfCell } from "../../databases/cells.js";
import type { Connection } from "../../databases/connection.js";
import type { Database } from "../../databases/database.js";
import type { Cell, RowSink } from "../../databases/dialect.js";
import type { Cells } from "../../databases/selection.js";
import { nameOfTable, render } from "../../databases/statement.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import { showValue } from "../../values/problem.js";
import { type CapturedTable, type ChangeLog, gapIn, type Range, type TakeChange } from "../change-log.js";

const NO_POSITION = positionAt(0n);
/** The values of `__$operation`. */
const [DELETE, INSERT, BEFORE] = [1, 2, 3];
/** The cells that come before a row's own. */
const HEAD = 3;

function positionAt(number: bigint): string {
  return `0x${number.toString(16).toUpperCase().padStart(20, "0")}`;
}

const positionOf = (cell: Cell) => (cell === null ? NO_POSITION : `0x${textOfCell(cell).toUpperCase()}`);
const stepped = (position: string, step: bigint) => positionAt(BigInt(position) + step);
const lsnOf = (position: string) => sql`cast(${Buffer.from(position.slice(2), "hex")} as binary(10))`;

export class SqlServerLog implements ChangeLog {
  readonly name = "SQL Server";
  readonly #database: Database;
  readonly #instances: Readonly<Record<string, string>>;
  #end: Promise<string> | undefined;

  constructor(database: Database, instances: Readonly<Record<string, string>>) {
    this.#database = database;
    this.#instances = instances;
  }

  probe<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    return this.#database.probe(work);
  }

  async check(connection: Connection, table: CapturedTable): Promise<void> {
    const instance = this.#instanceOf(table);
    if (!(await this.#hasFunction(connection, "all", table))) {
      const hint = "Enable it with sys.sp_cdc_enable_db and sys.sp_cdc_enable_table, or give its name in instances.";
      const reason = `There is no capture instance ${showValue(instance)} that this login can read.`;
      throw new RunError({ code: "capture_unavailable", reason, hint });
    }
    for (const { name, isComputed, type } of table.fetched) {
      const [[ordinal]] = await connection.rows(sql`select sys.fn_cdc_get_column_ordinal(${instance}, ${name})`);
      // A rowversion is the one computed column whose values are captured.
      if (ordinal !== null && (!isComputed || type.kind === "bytes")) continue;
      const reason = `The capture instance ${showValue(instance)} has no values of the column ${showValue(name)}.`;
      throw new RunError({
        code: "missing_column",
        reason,
        hint: "Leave it out, or capture it in a new instance.",
        column: name,
      });
    }
  }

  async start(table: CapturedTable, after?: string) {
    if (after !== undefined && !/^0x[\da-f]{20}$/i.test(after))
      throw new RunError({
        code: "invalid_argument",
        reason: `${showValue(after)} is not a position.`,
        hint: "Write 0x and 20 hex digits.",
      });
    if (after !== undefined) return { position: positionAt(BigInt(after)) };
    // A new instance starts beyond what the capture job has reached.
    const [, position] = [stepped(await this.#oldest(table), -1n), await this.end()].sort();
    return { position, overlapEnd: await this.now() };
  }

  async readAll({ name, fetched }: CapturedTable, onStart: (time: string) => void, sink: RowSink, signal: AbortSignal) {
    onStart(await this.now());
    const statement = sql`select ${fetched.map((column) => sql.identifier(column.name))} from ${nameOfTable(name)}`;
    await this.#database.use((connection) => connection.run(statement, sink), signal);
    return { overlapEnd: await this.now() };
  }

  async now(): Promise<string> {
    return String(await this.#one(sql`getdate()`));
  }

  async hasPassed(position: string, overlapEnd: string): Promise<boolean> {
    return String((await this.#one(sql`sys.fn_cdc_map_lsn_to_time(${lsnOf(position)})`)) ?? "") > overlapEnd;
  }

  end(): Promise<string> {
    this.#end ??= this.#one(sql`sys.fn_cdc_get_max_lsn()`).then(positionOf);
    return this.#end;
  }

  async requireWhole(table: CapturedTable, { position }: Range["state"]): Promise<void> {
    const oldest = await this.#oldest(table);
    const title = `the changes to ${showValue(table.label)}`;
    if (stepped(position, 1n) < oldest)
      throw gapIn(table, `SQL Server has ${title} only from ${oldest}, and those after ${position} were not loaded.`);
    if (position >= oldest && position > (await this.end()))
      throw gapIn(undefined, `The state of ${title} is ahead of the database, which may have been restored.`);
  }

  /**
   * The function promises its order. Sorting by `__$seqval` would spoil that, as it puts the deletes and inserts of a
   * statement that shifts keys in pairs.
   */
  read(range: Range, take: TakeChange): Promise<void> {
    const { table, needsMask } = range;
    const flagged = table.fetched.filter((column) => needsMask || isLarge(column));
    let before: Cells | undefined;
    let last = NO_POSITION;
    return this.#select(range, "all", "all update old", flagged, sql``, (operation, head, cells, changed) => {
      if (head.position < last)
        throw new RunError({ code: "read_failed", reason: "SQL Server gave changes out of order." });
      last = head.position;
      if (operation === BEFORE) {
        before = cells;
        return undefined;
      }
      if (operation === DELETE || operation === INSERT)
        return take({ operation: operation === DELETE ? "delete" : "insert", ...head, cells });
      // A large value that an update left alone is not captured twice.
      const old = before?.map((cell, index) => (changed[index] ? cell : cells[index]));
      before = undefined;
      return take({ operation: "update", ...head, cells, old, changed });
    });
  }

  canNet(table: CapturedTable): Promise<boolean> {
    return this.#database.use((connection) => this.#hasFunction(connection, "net", table));
  }

  async readNet(range: Range, take: TakeChange): Promise<void> {
    const { table, needsMask } = range;
    const [filter, flagged] = needsMask ? ["all with mask", table.fetched] : ["all", []];
    await this.#select(range, "net", filter, flagged, sql` order by 2`, (code, head, cells, changed) =>
      take({ operation: code === DELETE ? "delete" : code === INSERT ? "insert" : "update", ...head, cells, changed }),
    );
  }

  /** @param flagged The columns of which to ask whether they changed. Any other counts as changed. */
  async #select(
    { table, state, end, signal }: Range,
    kind: "all" | "net",
    filter: string,
    flagged: readonly DatabaseColumn[],
    order: Sql,
    onRow: (
      operation: number,
      head: { position: string; time: string },
      cells: Cells,
      changed: boolean[],
    ) => Promise<void> | undefined,
  ): Promise<void> {
    const { fetched } = table;
    const items = fetched.map(({ name }) => sql`c.${sql.identifier(name)}`);
    for (const { name } of flagged) {
      const ordinal = await this.#one(sql`sys.fn_cdc_get_column_ordinal(${this.#instanceOf(table)}, ${name})`);
      items.push(sql`sys.fn_cdc_is_bit_set(${sql.raw(String(Number(ordinal)))}, c.[__$update_mask])`);
    }
    const changes = sql`${this.#functionOf(kind, table)}(${lsnOf(stepped(state.position, 1n))}, ${lsnOf(end)}, ${filter})`;
    const statement = sql`select c.[__$operation], c.[__$start_lsn], sys.fn_cdc_map_lsn_to_time(c.[__$start_lsn]), ${items}
      from ${changes} as c${order}`;
    const flagPlaces = fetched.map((column) => flagged.indexOf(column));
    const sink: RowSink = {
      columns() {},
      row(cells) {
        const changed = flagPlaces.map((place) => place < 0 || cells[HEAD + fetched.length + place] !== false);
        const head = { position: positionOf(cells[1]), time: String(cells[2] ?? "") };
        return onRow(Number(cells[0]), head, cells.slice(HEAD, HEAD + fetched.length), changed);
      },
    };
    const failure = await this.#database
      .use((connection) => connection.run(statement, sink), signal)
      .then(
        () => undefined,
        (error) => error,
      );
    // The cleanup job may have run meanwhile.
    if (!signal.aborted) await this.requireWhole(table, state);
    if (failure !== undefined) throw failure;
  }

  async #oldest(table: CapturedTable): Promise<string> {
    const instance = this.#instanceOf(table);
    const oldest = positionOf(await this.#one(sql`sys.fn_cdc_get_min_lsn(${instance})`));
    if (oldest !== NO_POSITION) return oldest;
    const hint = "Check that the capture job is running, and that this login is in the instance's role.";
    throw new RunError({
      code: "capture_unavailable",
      reason: `The capture instance ${showValue(instance)} has no range.`,
      hint,
    });
  }

  async #hasFunction(connection: Connection, kind: "all" | "net", table: CapturedTable): Promise<boolean> {
    const { text } = render(this.#functionOf(kind, table), connection.dialect);
    return (await connection.rows(sql`select object_id(${text})`))[0][0] !== null;
  }

  #functionOf(kind: "all" | "net", table: CapturedTable): Sql {
    return nameOfTable(["cdc", `fn_cdc_get_${kind}_changes_${this.#instanceOf(table)}`]);
  }

  #instanceOf({ label, name }: CapturedTable): string {
    return Object.hasOwn(this.#instances, label) ? this.#instances[label] : `${name.at(-2)}_${name.at(-1)}`;
  }

  #one(expression: Sql): Promise<Cell> {
    return this.#database.use(async (connection) => (await connection.rows(sql`select ${expression}`))[0][0]);
  }
}

const isLarge = ({ type, limits }: DatabaseColumn) =>
  type.kind === "string" ? type.maxLength === undefined : type.kind === "bytes" && limits === undefined;
