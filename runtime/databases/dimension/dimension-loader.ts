// Loads a slowly changing dimension. All rows are staged in bulk, and one join finds the keys that may change. Only those
// come back to be judged, and one statement then carries out each kind of write.

import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { type Judgement, judge } from "../../dimensions/judge.js";
import type { Change } from "../../dimensions/members.js";
import { writesOf } from "../../dimensions/writes.js";
import type { ScalarRows, WriteContext } from "../../plan/connectors.js";
import type { DimensionLoad } from "../../plan/dimension.js";
import { Problem, showValue } from "../../values/problem.js";
import { attempt } from "../attempt.js";
import { type Connection, RowRefused } from "../connection.js";
import type { Batches, Staging } from "../dialect.js";
import type { LoadPlan, LoadSettings } from "../load-plan.js";
import { sift, siftRange } from "../sift.js";
import { Stage } from "../stage.js";
import { type History, readHistories } from "./histories.js";
import { type Markers, markersIn } from "./markers.js";
import { DimensionStatements, type KeyRange } from "./statements.js";
import { createTemporaries, indexTemporaries, type Temporaries, WRITE_COLUMNS } from "./temporaries.js";
import { Verdicts } from "./verdicts.js";
import { WriteList } from "./write-list.js";

interface Parts {
  readonly connection: Connection;
  readonly dimension: DimensionLoad;
  readonly redirects: boolean;
  /** Its place among the transaction's loads. */
  readonly number: number;
  readonly stage: Stage;
  readonly tables: Temporaries;
  readonly markers: Markers;
  readonly statements: DimensionStatements;
  readonly context: WriteContext;
}

export class DimensionLoader {
  readonly #parts: Parts;
  readonly #verdicts = new Verdicts();
  readonly #fixedProblems: readonly Problem[];
  #failure: { readonly row: number; readonly error: RowRefused } | undefined;
  #applying: Promise<void> | undefined;
  #previewed = 0;
  #sifted = 0;

  private constructor(parts: Parts) {
    this.#parts = parts;
    const hint = 'Correct the row, make the attribute type 1 or type 2, or set onError: "redirect".';
    this.#fixedProblems = parts.dimension.fixed.map(
      (column) =>
        new Problem("fixed_attribute", `The row would change ${showValue(column)}, which is fixed.`, { column, hint }),
    );
  }

  static async start(
    connection: Connection,
    plan: LoadPlan,
    settings: LoadSettings,
    number: number,
    context: WriteContext,
  ) {
    const dimension = settings.dimension as DimensionLoad;
    const stage = await Stage.create(connection, plan, settings, number);
    const tables = await createTemporaries(connection, plan, stage, number);
    const markers = markersIn(plan.table, dimension, connection.dialect);
    const statements = new DimensionStatements(plan, settings, markers, connection.dialect.staging as Staging, tables);
    const { redirects } = settings;
    return new DimensionLoader({
      connection,
      dimension,
      redirects,
      number,
      stage,
      tables,
      markers,
      statements,
      context,
    });
  }

  async load(rows: Batches): Promise<void> {
    await this.#parts.stage.fill(rows);
    await this.#apply();
  }

  async preview(rows: ScalarRows): Promise<void> {
    const { connection, stage } = this.#parts;
    const first = this.#previewed + 1;
    const numbered = rows.map((row) => [...row, ++this.#previewed]);
    for (const [index, problem] of await sift(connection, (some) => stage.fillNumbered(some), numbered))
      this.#verdicts.set(first + index, problem);
  }

  /** The first call applies all the rows that were previewed. */
  async sift(rows: ScalarRows): Promise<Map<number, Problem>> {
    this.#applying ??= this.#apply();
    await this.#applying;
    const verdicts = rows.map((_, index) => [index, this.#verdicts.get(++this.#sifted)] as const);
    return new Map(verdicts.filter((pair): pair is [number, Problem] => pair[1] instanceof Problem));
  }

  async #apply(): Promise<void> {
    const { connection, dimension, tables, markers, statements, context } = this.#parts;
    const { analyze, beforeComparing } = connection.dialect.staging as Staging;
    const keys = statements.keys.map(({ staged }) => staged);
    const analyzed = async (table: Sql, ...columns: Sql[]) => analyze && connection.run(analyze(table, columns));
    const countAlone = async () =>
      Number((await connection.rows(sql`select count(*) from ${tables.keys} where alone = 1`))[0][0]);
    await analyzed(tables.stage, ...keys, sql`n`);
    // Two loads at once would each add a version.
    for (const statement of beforeComparing?.(statements.table) ?? []) await connection.run(statement);
    const now = markers.period?.now();
    await connection.run(statements.findKeys);
    await analyzed(tables.keys, ...keys, sql`g`, sql`alone`);
    for (const statement of statements.gatherWork) await connection.run(statement);
    await analyzed(tables.work, ...keys, sql`n`, sql`g`);

    const writes = new WriteList(context);
    await readHistories(connection, statements, dimension, markers.period, (history) => {
      const judgements = judge(history.versions, history.changes, now?.instant);
      this.#record(history, judgements);
      return writes.add(history.key, writesOf(history.changes, judgements, dimension.updateHistory));
    });
    if (this.#failure !== undefined) throw this.#failure.error;

    await writes.send(connection, tables.writes);
    await analyzed(tables.writes, ...WRITE_COLUMNS.map((name) => sql.raw(name)));
    const hasAlone = (await countAlone()) > 0;
    await this.#write(async (range) => {
      for (const kind of writes.kinds) await connection.run(statements.write(kind, range, now?.value));
      if (hasAlone) await connection.run(statements.addAlone(range, now?.value));
    });
    context.count("new", hasAlone ? await countAlone() : 0);
    for (const [outcome, rows] of this.#verdicts.counts) context.count(outcome, rows);
  }

  /** A key's writes stand or fall together, so if the database refuses one, all its rows are rejects. */
  async #write(writeKeys: (range?: KeyRange) => Promise<void>): Promise<void> {
    const { connection, redirects, tables, number } = this.#parts;
    if (!redirects) return writeKeys();
    if ((await attempt(connection, writeKeys)) === undefined) return;
    await indexTemporaries(connection, tables, number);
    await siftRange(
      connection,
      [1, this.#previewed + 1],
      (...range) => writeKeys(range),
      async (key, problem) => {
        const rows = await connection.rows(sql`select n from ${tables.work} where g = ${key}`);
        for (const row of [key, ...rows.flat()]) this.#verdicts.set(Number(row), problem);
        await connection.run(sql`delete from ${tables.keys} where g = ${key}`);
      },
    );
  }

  #record({ changes, showKey }: History, judgements: readonly Judgement[]): void {
    for (const [index, { outcome, before }] of judgements.entries()) {
      const change = changes[index];
      const verdict =
        outcome === "fixed" ? this.#fixedProblem(change, before) : outcome === "late" ? lateProblem(change) : outcome;
      this.#verdicts.set(change.number, verdict);
      const isFirstFailure = !this.#parts.redirects && change.number < (this.#failure?.row ?? Infinity);
      if (!(verdict instanceof Problem && isFirstFailure)) continue;
      const { code, reason, details } = verdict;
      this.#failure = {
        row: change.number,
        error: new RowRefused({ ...details, code, reason: `${reason} It has ${showKey()}.` }),
      };
    }
  }

  #fixedProblem({ fixed }: Change, before: Judgement["before"]): Problem {
    return this.#fixedProblems.find((_, index) => fixed[index] !== before?.fixed[index]) ?? this.#fixedProblems[0];
  }
}

const LATE = new Problem(
  "late_change",
  "The row is from before its member's last change, and the history says otherwise.",
  {
    hint: 'Load changes in the order of their times, or set onError: "redirect".',
  },
);
const FUTURE = new Problem("late_change", "The row's member has a version that starts or ends after now, in UTC.", {
  hint: "For times in another zone, give changedAt.",
});

const lateProblem = ({ time }: Change) => (time === undefined ? FUTURE : LATE);
