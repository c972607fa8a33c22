// The row and reference steps that the model's own lack, each given work whose answer is plain to see.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expr, rows, source, sql, t } from "rowfuse";
import { expect } from "vitest";
import { modelFile } from "../onnx.ts";
import { branch, everyRow, NAMES, origin } from "../random-pipeline.ts";

const K = t.int().nullable();
const TOWNS = ["Aberystwyth", "Kirkcudbright", "Middlesbrough"];
const SQUARES = { n: t.int(), square: t.int() };

/** A step that gives each row a new `k`. */
export const settingK = (flow, model, step, kOf) => [
  { flow: flow.select(...NAMES), model: branch(model, step, 0, everyRow, (row) => ({ ...row, k: kOf(row) })) },
];

const withTown = (flow) =>
  flow.using({ TOWNS }).derive("town", t.string(), ({ id }, { TOWNS }) => TOWNS[id % 4] ?? "Q");
const withText = (flow) => flow.derive("text", t.string(), ({ id }) => "I saw the dog. ".repeat(id % 3));

/** @param scene See `mixedPipeline`. */
export const rowSteps = ({ input, cache, before, after, load }) => [
  function sqlCommand({ flow, model }, { step }) {
    const asked = flow.sqlCommand(input, (row) => sql`select cast(${row.id} as int) % 4 as rest`, {
      outputs: { rest: K },
    });
    return settingK(asked.drop("k").rename({ rest: "k" }), model, step, ({ id }) => id % 4);
  },
  function tableLookup({ flow, model }, { step }) {
    const known = [0, 2, 3].map((n) => ({ n, square: n * n }));
    load(source(rows(known, SQUARES)).to(input.table("squares", { create: true, mode: "upsert", key: "n" })));
    const looked = flow.lookup(input.table("squares", SQUARES), {
      on: { k: "n" },
      add: { k: "square" },
      replace: true,
      noMatch: "null",
      cache,
    });
    return settingK(looked, model, step, ({ k }) => ([0, 2, 3].includes(k) ? k * k : null));
  },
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
  function onnx({ flow, model }, { step }) {
    const file = modelFile({
      inputs: { x: ["int32", 8] },
      outputs: { score: ["int32", 8] },
      nodes: [["score", "Add", ["x", "x"]]],
    });
    const scored = flow.predict(file, { inputs: "id", columns: { score: K } });
    return settingK(scored.drop("k").rename({ score: "k" }), model, step, ({ id }) => 2 * id);
  },
  function convertOrReject({ flow, model }, { step }) {
    const converted = flow.convert("k", t.int(8).nullable(), { as: "small", onError: "redirect" });
    const fits = ({ k }) => k >= -128 && k < 128;
    return [
      { flow: converted.select(...NAMES), model: branch(model, step, 0, fits) },
      { flow: converted.errors.select(...NAMES), model: branch(model, step, 1, (row) => !fits(row)) },
    ];
  },
  function characterMap({ flow, model }, { step }) {
    const change = (row) => ({ ...row, s: row.s?.toUpperCase() ?? null });
    return [{ flow: flow.characterMap("s", "uppercase"), model: branch(model, step, 0, everyRow, change) }];
  },
  function copyColumn({ flow, model }, { step }) {
    return settingK(flow.drop("k").copyColumn("id", "k"), model, step, ({ id }) => id);
  },
  function audit({ flow, model }, { step }) {
    const audited = flow.audit({ job: "taskName" }).derive("k", K, ({ job }) => job.indexOf(" "));
    return settingK(audited, model, step, () => "seed".length);
  },
  function countAndDiscard({ flow, model }) {
    const counted = flow.rowCount();
    after.push(({ report }) => expect(report.value(counted.count)).toBe(model.items.length));
    return [{ flow: counted.multicast((all) => all.discard()), model }];
  },
  function percentageSampling({ flow, model }) {
    const sample = flow.percentageSampling(40, { seed: 1, unselected: "redirect" });
    return [{ flow: sample.unionAll(sample.unselected), model }];
  },
  function importColumn({ flow, model }, { step }) {
    before.push(({ write }) => [0, 1, 2].map((rest) => write(`parts/${rest}`, `${10 * rest}`)));
    const read = flow
      .derive("file", t.string(), ({ id }) => `${id % 3}`)
      .drop("k")
      .importColumn("k", t.string(), { path: "file", folder: "parts" });
    return settingK(read.convert("k", K), model, step, ({ id }) => 10 * (id % 3));
  },
  function exportColumn({ flow, model }, { step }) {
    const folder = `out/exported ${step}`;
    const exported = flow
      .derive("file", t.string(), ({ id }) => `${id % 2}`)
      .exportColumn("s", { path: "file", folder, ifExists: "append" });
    after.push(({ cwd }) => {
      for (const rest of [0, 1]) {
        const file = join(cwd, folder, `${rest}`);
        const texts = model.items.filter(({ row }) => row.id % 2 === rest).map(({ row }) => row.s);
        expect(existsSync(file) ? readFileSync(file, "utf8") : "").toBe(texts.join(""));
      }
    });
    return [{ flow: exported.select(...NAMES), model }];
  },
  function cacheLookup({ flow, model }, { step, take }) {
    const reference = take();
    const table = reference.flow.cache({ on: "s", duplicates: "first", matchNulls: true });
    const looked = flow.lookup(table, { add: { k: "id" }, replace: true, noMatch: "null" });
    const find = ({ s }) => reference.model.items.find(({ row }) => row.s === s)?.row.id ?? null;
    return settingK(looked, model, step, find);
  },
  function fuzzyLookup({ flow, model }, { step }) {
    const misspelled = rows(
      TOWNS.map((town, place) => ({ town: town.slice(0, -1), place })),
      { town: t.string(), place: t.int() },
    );
    const looked = withTown(flow).fuzzyLookup(misspelled, { on: "town", add: { k: "place" }, replace: true });
    return settingK(looked, model, step, ({ id }) => (id % 4 < 3 ? id % 4 : null));
  },
  function fuzzyGrouping({ flow, model }) {
    const grouped = withTown(flow).fuzzyGrouping({ on: "town" }).drop("k").rename({ _key_out: "k" });
    const list = model.items.map(({ row }) => row);
    const firstLike = ({ id }) => 1 + list.findIndex((row) => row.id % 4 === id % 4);
    return [{ flow: grouped.select(...NAMES), model: origin(list.map((row) => ({ ...row, k: firstLike(row) }))) }];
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
