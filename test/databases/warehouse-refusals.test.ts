import {
  changeCapture,
  csv,
  dataFlow,
  explain,
  forEach,
  postgres,
  rows,
  sequence,
  slowlyChangingDimension,
  source,
  sql,
  sqlite,
  t,
  watermark,
} from "rowfuse";
import { expect, test } from "vitest";

const COLUMNS = { id: t.int(), name: t.string(), at: t.date().nullable() };
const flow = source(rows([], COLUMNS));
const db = sqlite("none.db");
const table = db.table("t", COLUMNS);
const load = (options, rows = flow.drop("at"), tableOptions = {}) =>
  rows.to(slowlyChangingDimension(db.table("d", tableOptions), { key: "id", ...options }));
const withOperations = flow.drop("at").copyColumn("name", "change_operation");
const mark = (options = {}) => watermark("t", table, { column: "id", state: db, ...options });
const capture = changeCapture("shop", postgres("postgres://localhost/none"), { tables: "orders", state: db });
const reading = (name, endpoint) => dataFlow(name, [source(endpoint).discard()]);

test.each([
  ["in none of the lists", () => load({ type1: "name" }, flow)],
  ["named twice", () => load({ type1: "name", fixed: "name" })],
  ["No attribute", () => load({ untracked: "name" })],
  ["a way to tell the current version", () => load({ type2: "name" })],
  ["both start and end", () => load({ type2: "name", start: "since" })],
  ["two different values", () => load({ type2: "name", current: { column: "flag", yes: 1 } })],
  ["fills by itself", () => load({ type2: "name", start: "at", end: "until" }, flow)],
  ["must say when each row took effect", () => load({ type2: "name", start: "a", end: "b", changedAt: "at" }, flow)],
  ["a place to keep the times", () => load({ type1: "name", changedAt: "at" }, flow)],
  ["a key for its versions", () => load({ type2: "name", current: "flag" }, undefined, { create: true })],
  ['no option "mode"', () => load({ type1: "name" }, undefined, { mode: "upsert" })],
  ['no column "nome"', () => load({ type1: ["name", "nome"] })],
  ["may delete members", () => load({ type1: "name" }, withOperations)],
  ["takes a table", () => slowlyChangingDimension(csv("d.csv"), { key: "id" })],
  ["no output is for deletes", () => withOperations.slowlyChangingDimension(table, { key: "id", type1: "name" }).new],
  ["may be null", () => flow.slowlyChangingDimension(table, { key: "at", type1: "name" }).new],
  ['"unchanged" output leads nowhere', () => flow.slowlyChangingDimension(table, { key: "id", type1: "name" }).new],
  ['no "type2" output', () => flow.slowlyChangingDimension(table, { key: "id", type1: "name" }).type2],
  ['no column "change_operation"', () => flow.to(db.table("t", { mode: "changes", key: "id" }))],
  ["needs its key", () => withOperations.to(db.table("t", { mode: "changes" }))],
  ["a place for its state", () => mark({ state: undefined })],
  ['no column "di"', () => source(mark({ column: "di" }))],
  ["lookback cannot be 0", () => source(mark({ lookback: 0 }))],
  ["a table or a query", () => watermark("t", csv("t.csv", COLUMNS), { column: "id", state: db })],
  ["needs all of its reference", () => flow.lookup(mark(), { on: "id" })],
  ["needs all of its reference", () => flow.fuzzyLookup(mark(), { on: "name" })],
  ["needs all of its reference", () => flow.termLookup(mark(), { text: "name", term: "name" })],
  ["needs all of its reference", () => flow.termExtraction("name", { exclude: mark() })],
  ["needs all of its reference", () => flow.slowlyChangingDimension(mark(), { key: "id", type1: "name" }).new],
  ["A loop cannot", () => forEach(mark(), () => db.execute(sql`select 1`))],
  ["Another source of this flow", () => source(mark()).unionAll(source(mark()))],
  ["each would miss the other's rows", () => sequence("both", [reading("a", mark()), reading("b", mark())])],
  [
    "each would miss the other's rows",
    () =>
      sequence(
        "both",
        ["a", "b"].map((name) => reading(name, capture.changes("orders", COLUMNS))),
      ),
  ],
  ["SQL Server or PostgreSQL", () => changeCapture("shop", db, { tables: "orders", state: db })],
  ['no table "order"', () => capture.changes("order", COLUMNS)],
  ['no mode "Net"', () => capture.changes("orders", COLUMNS, { mode: "Net" })],
  ['two columns "change_time"', () => source(capture.changes("orders", { change_time: t.date() }))],
])("refuses before it touches any data: %s", async (words, build) => {
  async function plan() {
    const built = build();
    return explain("action" in built ? built : dataFlow("flow", [built.discard?.() ?? built]));
  }
  await expect(plan()).rejects.toMatchObject({ name: "CompileError", reason: expect.stringContaining(words) });
});

test("names the option that gives a dimension's missing output", async () => {
  const { type2 } = flow.slowlyChangingDimension(table, { key: "id", type1: "name" });
  const planning = explain(dataFlow("flow", [type2.discard()]));
  await expect(planning).rejects.toMatchObject({ hint: "Ask for it with the option type2 on that step." });
});
