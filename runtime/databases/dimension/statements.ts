// The SQL of a dimension's load. The dimension is `t`. A key goes by `g`, the number of one of its rows.
import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { WRITE_KINDS, type WriteKind } from "../../dimensions/writes.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import { attributesOf, type DimensionLoad } from "../../plan/dimension.js";
import type { Staging } from "../dialect.js";
import type { LoadPlan, LoadSettings } from "../load-plan.js";
import { stagedName } from "../stage.js";
import { joined, nameOfTable } from "../statement.js";
import type { Flag, Markers } from "./markers.js";
import type { Temporaries } from "./temporaries.js";

/** What `histories` says of a version's flag, if not 0. */
export const [CURRENT, BAD_FLAG] = [1, 2];

/** A column of the dimension that the flow fills. */
interface Pair {
  /** As the options have it. */
  readonly name: string;
  readonly column: DatabaseColumn;
  readonly target: Sql;
  readonly staged: Sql;
}

export type KeyRange = readonly [first: number, end: number];

const whole = (number: number) => sql.raw(String(Math.trunc(number)));
const within = (range: KeyRange | undefined) =>
  range ? sql` and p.g >= ${whole(range[0])} and p.g < ${whole(range[1])}` : sql``;
const oneIf = (condition: Sql | undefined) => (condition ? sql`case when ${condition} then 1 else 0 end` : sql`0`);
const says = ({ name }: Flag, value: Sql | undefined) => (value ? sql`t.${name} = ${value}` : sql`t.${name} is null`);
const listOf = <Item>(...items: (Item | undefined | false)[]) => items.filter(Boolean) as Item[];

export class DimensionStatements {
  readonly table: Sql;
  readonly keys: readonly Pair[];
  readonly attributes: readonly Pair[];
  /** The staged column that has each row's time, if the flow gives one. */
  readonly time: Sql | undefined;
  readonly #values: readonly Pair[];
  readonly #type1: readonly Pair[];
  readonly #stagedNames: readonly Sql[];
  readonly #identity: Sql | undefined;
  readonly #hasOperations: boolean;
  readonly #markers: Markers;
  readonly #staging: Staging;
  readonly #tables: Temporaries;

  constructor(plan: LoadPlan, settings: LoadSettings, markers: Markers, staging: Staging, tables: Temporaries) {
    const dimension = settings.dimension as DimensionLoad;
    const pairs = plan.sent.map(({ column }, index) => {
      const { name } = settings.columns[plan.stored.indexOf(column)];
      return { name, column, target: sql.identifier(column.name), staged: stagedName(index) };
    });
    const named = (names: readonly string[]) => names.map((name) => pairs.find((pair) => pair.name === name) as Pair);
    this.table = nameOfTable(plan.table.name);
    this.keys = named(dimension.key);
    this.attributes = named(attributesOf(dimension));
    this.time = pairs.find(({ name }) => name === dimension.period?.start)?.staged;
    this.#values = pairs.filter(({ staged }) => staged !== this.time);
    this.#type1 = named(dimension.type1);
    this.#stagedNames = [
      ...pairs.map(({ staged }) => staged),
      ...listOf(settings.hasOperations && sql`deletes`),
      sql`n`,
    ];
    const isSurrogate = ({ name, type }: DatabaseColumn) =>
      name === dimension.surrogateKey && type.kind.endsWith("int");
    const identity =
      plan.table.columns.find(isSurrogate) ??
      plan.table.columns.find((column) => column.identity !== undefined && !plan.stored.includes(column));
    this.#identity = identity && sql.identifier(identity.name);
    this.#hasOperations = settings.hasOperations;
    this.#markers = markers;
    this.#staging = staging;
    this.#tables = tables;
  }

  /** Fills the table of keys. One is left out only if each of its rows is the same as its current version. */
  get findKeys(): Sql {
    const { stage, keys } = this.#tables;
    const { inferred, period } = this.#markers;
    const names = this.keys.map(({ staged }) => staged);
    const grouped = names.map((name) => sql`s.${name}`);
    const isAbsent = sql`t.${this.keys[0].target} is null`;
    const signs = listOf(
      isAbsent,
      this.#hasOperations && sql`s.deletes = 1`,
      inferred && says(inferred, inferred.yes),
      this.time && period && sql`s.${this.time} < t.${period.start}`,
      this.#differ(this.attributes),
    );
    const { planning } = this.#staging;
    const isStaged = sql`(${this.keys.map(({ target }) => target)}) in (select ${names} from ${stage})`;
    const versions =
      planning?.once(
        sql`select * from ${this.table} as t where ${isStaged} and ${planning.unindexed(this.#isCurrent)}`,
      ) ?? this.table;
    const isInsert = this.#hasOperations ? sql`${isAbsent} and s.deletes = 0` : isAbsent;
    return sql`insert into ${keys} (${names}, g, alone)
      select ${grouped}, min(s.n), ${oneIf(sql`count(*) = 1 and min(${oneIf(isInsert)}) = 1`)}
      from ${stage} as s left join ${versions} as t on ${planning ? this.#match : this.#matchCurrent}
      where ${joined(signs, " or ")} group by ${grouped}`;
  }

  /** Fills the work table. A key that has no current version may still have a past. */
  get gatherWork(): Sql[] {
    const { stage, keys, work } = this.#tables;
    const allOf = (test: (key: Pair) => Sql) => joined(this.keys.map(test), " and ");
    const hasPast = sql`t.alone = 1 and ${allOf(({ staged, target }) => sql`t.${staged} = s.${target}`)}`;
    return [
      this.#staging.update(keys, [sql`alone = 0`], this.table, hasPast),
      sql`insert into ${work} (${this.#stagedNames}, g) select ${this.#stagedNames.map((name) => sql`s.${name}`)}, k.g
        from ${stage} as s join ${keys} as k on ${allOf(({ staged }) => sql`k.${staged} = s.${staged}`)} where k.alone = 0`,
    ];
  }

  /**
   * Each key's versions, then its rows in order: the key's number, the row's or 0, whether it is a delete, whether it is
   * current, whether it is flagged as inferred, its start, end and surrogate key, the key, and the attributes.
   */
  get histories(): Sql {
    const { work } = this.#tables;
    const { current, inferred, period } = this.#markers;
    const state = current
      ? sql`case when ${says(current, current.yes)} then 1 when ${says(current, current.no)} then 0 else 2 end`
      : oneIf(this.#isCurrent);
    const compared = [...this.keys, ...this.attributes];
    const ofVersion = [
      oneIf(inferred && says(inferred, inferred.yes)),
      ...(period ? [sql`t.${period.start}`, sql`t.${period.end}`] : [sql`0`, sql`0`]),
      this.#identity ? sql`t.${this.#identity}` : sql`cast(null as int)`,
      ...compared.map(({ target }) => sql`t.${target}`),
    ];
    const ofRow = [
      sql`0`,
      this.time ? sql`s.${this.time}` : sql`null`,
      sql`null`,
      sql`null`,
      ...compared.map(({ staged }) => sql`s.${staged}`),
    ];
    return sql`select s.g, 0 as n, 0, ${state}, ${ofVersion} from ${work} as s join ${this.table} as t on ${this.#match} where s.n = s.g
      union all select s.g, s.n, ${this.#hasOperations ? sql`s.deletes` : sql`0`}, 0, ${ofRow} from ${work} as s
      order by 1, 2`;
  }

  /** Adds the members whose keys are `alone`, for a range of keys without its end. */
  addAlone(range: KeyRange | undefined, now: Sql | undefined): Sql {
    const { stage, keys } = this.#tables;
    const from = () => sql`${keys} as p join ${stage} as s on s.n = p.g where p.alone = 1${within(range)} order by p.g`;
    return this.#insert(true, (_, staged) => sql`s.${staged}`, from, now);
  }

  /**
   * Carries out one kind of write.
   * @param now The time of the rows that have none.
   */
  write(kind: WriteKind, range: KeyRange | undefined, now: Sql | undefined): Sql {
    const { work, writes } = this.#tables;
    const chosen = sql`p.kind = ${whole(WRITE_KINDS.indexOf(kind))}${within(range)}`;
    if (kind === "addEnded" || kind === "addCurrent") {
      const joins = new Map<string, Sql>();
      const valueIn = (row: string, staged: Sql) => {
        const alias = sql.raw(`w_${row}`);
        joins.set(row, sql` join ${work} as ${alias} on ${alias}.n = p.${sql.raw(row)}`);
        return sql`${alias}.${staged}`;
      };
      const from = () => sql`${writes} as p${joined([...joins.values()], "")} where ${chosen} order by p.n`;
      return this.#insert(kind === "addCurrent", valueIn, from, now);
    }
    const query = sql`select w.*, p.start_n from ${writes} as p join ${work} as w on w.n = p.n where ${chosen}`;
    const rows = this.#staging.planning?.once(query) ?? sql`(${query})`;
    const match = kind === "overwriteAll" ? sql`${this.#match} and (${this.#differ(this.#type1)})` : this.#matchCurrent;
    return this.#staging.update(this.table, this.#assignments(kind, now), rows, match);
  }

  #assignments(kind: WriteKind, now: Sql | undefined): Sql[] {
    const { current, inferred, period } = this.#markers;
    const copies = (pairs: readonly Pair[]) => pairs.map(({ target, staged }) => sql`${target} = s.${staged}`);
    if (kind === "expire") {
      return listOf(
        current && sql`${current.name} = ${current.no ?? null}`,
        period && sql`${period.end} = ${this.time ? sql`s.${this.time}` : (now as Sql)}`,
      );
    }
    if (kind !== "fill") return copies(this.#type1);
    return listOf(
      ...copies(this.#values.filter((pair) => !this.keys.includes(pair))),
      inferred && sql`${inferred.name} = ${inferred.no as Sql}`,
      period &&
        this.time &&
        sql`${period.start} = case when s.start_n is null then t.${period.start} else s.${this.time} end`,
    );
  }

  /** @param valueIn Gives a value of the row that one of `WRITE_COLUMNS` names. `from` is called after it. */
  #insert(isCurrent: boolean, valueIn: (row: string, staged: Sql) => Sql, from: () => Sql, now: Sql | undefined): Sql {
    const { current, inferred, period } = this.#markers;
    const timeIn = (row: string) => (this.time ? valueIn(row, this.time) : now);
    const filled = listOf<[Sql, Sql | undefined]>(
      ...this.#values.map((pair): [Sql, Sql] => [
        pair.target,
        valueIn(this.#type1.includes(pair) ? "type1_n" : "n", pair.staged),
      ]),
      period && [period.start, timeIn("start_n")],
      period && [period.end, isCurrent ? period.openEnd : timeIn("end_n")],
      current && [current.name, isCurrent ? current.yes : current.no],
      inferred && [inferred.name, inferred.no],
    );
    const rows = sql`select ${filled.map(([, value]) => value ?? sql`null`)} from ${from()}`;
    return this.#staging.insert(
      this.table,
      filled.map(([name]) => name),
      rows,
    );
  }

  get #match(): Sql {
    return joined(
      this.keys.map(({ target, staged }) => sql`t.${target} = s.${staged}`),
      " and ",
    );
  }

  get #matchCurrent(): Sql {
    return sql`${this.#match} and ${this.#staging.planning?.unindexed(this.#isCurrent) ?? this.#isCurrent}`;
  }

  get #isCurrent(): Sql {
    const { current, period } = this.#markers;
    if (current) return says(current, current.yes);
    if (period === undefined) return sql`1 = 1`;
    return period.isOpen(sql`t.${period.end}`);
  }

  #differ(pairs: readonly Pair[]): Sql {
    return anyOf(
      pairs.map(
        ({ column, target, staged }) => sql`(${this.#staging.differ(sql`t.${target}`, sql`s.${staged}`, column)})`,
      ),
    );
  }
}

/** As a balanced tree, since SQLite limits how deep an expression may be. */
function anyOf(tests: readonly Sql[]): Sql {
  const half = tests.length >> 1;
  return half === 0 ? tests[0] : sql`(${anyOf(tests.slice(0, half))} or ${anyOf(tests.slice(half))})`;
}
