// The steps that neither the model's own nor DuckDB's have, each given work whose answer is plain to see.
import { expr, rows, sql, sqlite, t } from "rowfuse";
import { branch, everyRow, NAMES, origin } from "../random-pipeline.ts";

const K = t.int().nullable();
const TOWNS = ["Aberystwyth", "Kirkcudbright", "Middlesbrough"];
const db = sqlite("test.db");

/** What the steps need in test.db. */
export const REFERENCE =
  "create table squares (n integer primary key, square integer); insert into squares values (0, 0), (2, 4), (3, 9)";

/** A step that gives each row a new `k`. */
const settingK = (flow, model, step, kOf) => [
  { flow: flow.select(...NAMES), model: branch(model, step, 0, everyRow, (row) => ({ ...row, k: kOf(row) })) },
];

const withTown = (flow) =>
  flow.using({ TOWNS }).derive("town", t.string(), ({ id }, { TOWNS }) => TOWNS[id % 4] ?? "Q");
const withText = (flow) => flow.derive("text", t.string(), ({ id }) => "I saw the dog. ".repeat(id % 3));

/** @param cache The mode of lookups in a table. */
export const moreSteps = (cache) => [
  function expression({ flow, model }, { step }) {
    return settingK(flow.derive("k", K, expr("ISNULL(k) ? id % 3 : k + 1")), model, step, ({ id, k }) =>
      k === null ? id % 3 : k + 1,
    );
  },
  function viewer({ flow, model }) {
    return [{ flow: flow.viewer(), model }];
  },
  function predict({ flow, model }, { step }) {
    const scored = flow.predict(async (batch) => batch.map(({ id }) => ({ score: id % 5 })), {
      inputs: "id",
      columns: { score: K },
      batchSize: 16,
    });
    return settingK(scored.drop("k").rename({ score: "k" }), model, step, ({ id }) => id % 5);
  },
  function sqlCommand({ flow, model }, { step }) {
    const asked = flow.sqlCommand(sqlite("in.db"), (row) => sql`select ${row.id} % 4 as rest`, {
      outputs: { rest: K },
    });
    return settingK(asked.drop("k").rename({ rest: "k" }), model, step, ({ id }) => id % 4);
  },
  function tableLookup({ flow, model }, { step }) {
    const squares = db.table("squares", { n: t.int(), square: t.int() });
    const looked = flow.lookup(squares, {
      on: { k: "n" },
      add: { k: "square" },
      replace: true,
      noMatch: "null",
      cache,
    });
    return settingK(looked, model, step, ({ k }) => ([0, 2, 3].includes(k) ? k * k : null));
  },
  function fuzzyLookup({ flow, model }, { step }) {
    const misspelled = rows(
      TOWNS.map((town, place) => ({ town: town.slice(0, -1), place })),
      { town: t.string(), place: t.int() },
    );
    const looked = withTown(flow).fuzzyLookup(misspelled, { on: "town", add: { k: "place" }, replace: true });
    return settingK(looked, model, step, ({ id }) => (id % 4 < 3 ? id % 4 : null));
  },
  function fuzzyGrouping({ flow, model }, { step }) {
    const grouped = withTown(flow).fuzzyGrouping({ on: "town" }).drop("k").rename({ _key_out: "k" });
    return settingK(grouped, model, step, ({ id }) => 1 + model.items.findIndex(({ row }) => row.id % 4 === id % 4));
  },
  function termLookup({ flow, model }, { step }) {
    const found = withText(flow).termLookup(rows([{ name: "dog" }], { name: t.string() }), {
      text: "text",
      term: "name",
      noMatch: "null",
    });
    return settingK(found.drop("k").rename({ frequency: "k" }), model, step, ({ id }) => id % 3 || null);
  },
  function termExtraction({ flow, model }) {
    const terms = withText(flow)
      .termExtraction("text")
      .derive("id", t.int(), ({ score }) => score)
      .derive("k", K, () => null)
      .derive("d", t.decimal(20, 2), () => 0)
      .rename({ term: "s" });
    const id = model.items.reduce((count, { row }) => count + (row.id % 3), 0);
    return [{ flow: terms.select(...NAMES), model: origin(id < 2 ? [] : [{ id, k: null, s: "dog", d: 0 }]) }];
  },
  function splitChanges({ flow, model }, { step }) {
    const { inserts, updates, deletes } = flow
      .derive("change_operation", t.string(), ({ id }) => ["insert", "update", "delete"][id % 3])
      .splitChanges();
    return [inserts, updates, deletes].map((output, port) => ({
      flow: output.select(...NAMES),
      model: branch(model, step, port, ({ id }) => id % 3 === port),
    }));
  },
  function dimensionRouter({ flow, model }) {
    const members = rows(
      Array.from({ length: 20 }, (_, index) => ({ line: index + 1, k: 1 })),
      { line: t.int(), k: K },
    );
    const routed = flow.rowNumber("line").slowlyChangingDimension(members, { key: "line", type1: "k" });
    const outputOf = ({ row }, place) => (place >= 20 ? "new" : row.k === 1 ? "unchanged" : "type1");
    // Its outputs have no order among them, so each is sorted into a source of its own.
    return ["new", "type1", "unchanged"].map((output) => ({
      flow: routed[output].sort("line").select(...NAMES),
      model: origin(model.items.filter((item, place) => outputOf(item, place) === output).map(({ row }) => row)),
    }));
  },
];
