import { CompileError, cache, collect, csv, dataFlow, explain, param, rows, script, source, t } from "rowfuse";
import { expect, it } from "vitest";
import { planOf } from "./examples.js";

const COLUMNS = { id: t.int(), shop: t.string(), price: t.decimal(5, 2), photo: t.bytes() };
const file = rows([], COLUMNS);
const sales = source(file);
const shops = source(rows([], { code: t.bigint(), shop: t.string(), town: t.string() }));
const columns = { x: t.int() };
const row = () => {};

/** For each flow: the code and reason that refuse it, and the fix. The refusal must point into this file. */
async function refusalsOf(...builds) {
  let text = "\n";
  for (const build of builds) {
    const error = await Promise.resolve()
      .then(() => collect(build()))
      .catch((thrown) => thrown);
    expect.soft(error, String(build)).toBeInstanceOf(CompileError);
    expect.soft(error.location, String(build)).toMatch(/refusals\.test\.ts:\d+/);
    text += `[${error.code}] ${error.reason}\n${error.hint === undefined ? "" : `  ${error.hint}\n`}`;
  }
  return text;
}

it("refuses misuse of copyColumn, audit and rowNumber", async () => {
  const text = await refusalsOf(
    () => sales.copyColumn("prize", "copy"),
    () => sales.copyColumn("id", "shop"),
    () => sales.audit("username"),
    () => sales.audit({ id: "taskId" }),
    () => sales.audit(["taskId", "taskId"]),
    () => sales.rowNumber("id"),
    () => sales.rowNumber("line", { from: 1 }),
    () => sales.rowNumber("line", { start: 1.5 }),
    () => sales.rowNumber("line", { start: Number.MAX_SAFE_INTEGER }),
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [unknown_column] There is no column "prize" in the flow.
      Did you mean "price"?
    [duplicate_column] The flow already has a column "shop".
      Give it another name, or drop that column first.
    [invalid_argument] There is no audit value "username".
      Did you mean "userName"?
    [duplicate_column] The flow already has a column "id".
      Give it another name, or drop that column first.
    [duplicate_column] There would be two columns "taskId".
      Rename or drop one.
    [duplicate_column] The flow already has a column "id".
      Give it another name, or drop that column first.
    [unknown_option] There is no option "from".
      The only choice is "start".
    [invalid_argument] The start cannot be 1.5.
      Give a whole number from -4503599627370496 to 4503599627370496.
    [invalid_argument] The start cannot be 9007199254740991.
      Give a whole number from -4503599627370496 to 4503599627370496.
    "
  `);
});

it.each([
  ["unselected", () => sales.rowSampling(1, { unselected: "redirect" })],
  ["second", () => sales.script({ outputs: { first: columns, second: columns }, row }).first],
])("refuses the output %s that leads nowhere", async (output, build) => {
  await expect(planOf(build())).rejects.toMatchObject({
    code: "unconnected_output",
    reason: expect.stringContaining(output),
  });
});

it("refuses a column that redirects in a script source, which has no rejects", async () => {
  const flow = script({ columns: { x: t.int().onError("redirect") }, rows: row });
  await expect(planOf(flow)).rejects.toBeInstanceOf(CompileError);
});

it("refuses misuse of sampling", async () => {
  const text = await refusalsOf(
    () => sales.percentageSampling(101),
    () => sales.percentageSampling("10"),
    () => sales.percentageSampling(param("share", t.int(), { default: -1 })),
    () => sales.rowSampling(),
    () => sales.rowSampling(2.5),
    () => sales.rowSampling(1, { seed: -1 }),
    () => sales.rowSampling(1).unselected,
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_argument] The percentage cannot be 101.
      Give a number from 0 to 100.
    [invalid_argument] The percentage cannot be "10".
      Give a number from 0 to 100.
    [invalid_argument] The percentage cannot be -1.
      Give a number from 0 to 100.
    [invalid_argument] The count cannot be undefined.
      Give a whole number from 0 to 9007199254740991.
    [invalid_argument] The count cannot be 2.5.
      Give a whole number from 0 to 9007199254740991.
    [invalid_argument] The seed cannot be -1.
      Give a whole number from 0 to 9007199254740991.
    [missing_output] It has no "unselected" output.
      Ask for it with { unselected: "redirect" } on that step.
    "
  `);
});

it("refuses misuse of scripts", async () => {
  const text = await refusalsOf(
    () => sales.script({ columns }),
    () => sales.script({ columns, *rows() {} }),
    () => sales.script(columns, { start: row }),
    () => sales.script({ columns, row, finish: row }),
    () => sales.script({ columns, row, end: 5 }),
    () => sales.script({ columns, row, keep: "idd" }),
    () => sales.script({ columns: { id: t.int() }, row, keep: "id" }),
    () => sales.script({ columns, outputs: { a: columns }, row }).a,
    () => sales.script({ outputs: { a: columns, errors: columns }, row }).a,
    () => sales.script({ columns, row }, { concurrency: 0 }),
    () => sales.script({ columns, row: (input) => ({ x: input.idd }) }),
    () => script({ columns }),
    () => script({ rows: row }),
    () => script({ columns, rows: row }, { onError: "redirect" }),
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_argument] The script has no function for its rows.
      Write .script(columns, callback), or .script({ columns, row }).
    [invalid_argument] The script has no function for its rows.
      Write .script(columns, callback), or .script({ columns, row }).
    [invalid_argument] The script's row must be a function, not undefined.
    [unknown_option] There is no option "finish".
      The choices are "row", "start", "end", "close", "columns", "outputs", "keep".
    [invalid_argument] The script's end must be a function, not 5.
    [unknown_column] There is no column "idd" in the flow.
      Did you mean "id"?
    [duplicate_column] There would be two columns "id".
      Rename or drop one.
    [invalid_argument] The script has both columns and outputs.
      Give columns for one output, or outputs for several.
    [invalid_case] There is an output "errors" already.
      Rename the output.
    [invalid_option] The option concurrency cannot be 0.
      Give a whole number from 1 up.
    [unknown_column] The callback reads the column "idd", which the row does not have.
      Did you mean "id"?
    [invalid_argument] The script's rows must be a function, not undefined.
    [no_columns] The script has no output.
      Declare its columns, as in columns: { id: t.int() }.
    [invalid_option] The option onError cannot be "redirect" here.
      Use "fail" or "null".
    "
  `);
});

it("refuses misuse of keys, hints and collations", async () => {
  const text = await refusalsOf(
    () => sales.distinct([]),
    () => sales.distinct("id", "shop"),
    () => sales.distinct({ expectedKeys: -1 }),
    () => sales.aggregate([], (group) => ({ n: group.countDistinct() })),
    () => sales.aggregate([], (group) => ({ n: group.countDistinct("id", { expect: 5 }) })),
    () => sales.sort("id", { unique: "yes" }),
    () => sales.sort("shop", { collation: "de" }),
    () => sales.sort("shop", { collation: { ignorecase: true } }),
    () => sales.sort("shop", { collation: { locale: "zz" } }),
    () => sales.sort("shop", { collation: { locale: "de_DE" } }),
    () => source(file, { sortedBy: "idd" }),
    () => source(file, { sortedBy: { column: "id", direction: "down" } }),
    () => source(file, { collation: { ignoreCase: true } }),
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_argument] No key is named.
      To compare all columns, write .distinct().
    [invalid_argument] distinct() takes its keys as one list.
      Write .distinct(["a", "b"]).
    [invalid_option] The option expectedKeys cannot be -1.
      Give a whole number from 0 up.
    [invalid_argument] "n" names no column.
      Write group.countDistinct("column").
    [unknown_option] There is no option "expect".
      Did you mean "expected"?
    [invalid_option] The option unique cannot be "yes" here.
      Use false or true.
    [invalid_option] The option collation cannot be "de".
      Write { ignoreCase: true }.
    [unknown_option] There is no option "ignorecase".
      Did you mean "ignoreCase"?
    [invalid_locale] There is no order for the locale "zz".
      Give a tag such as "sv" or "de-DE".
    [invalid_locale] There is no order for the locale "de_DE".
      Give a tag such as "sv" or "de-DE".
    [unknown_column] There is no column "idd" in the flow.
      Did you mean "id"?
    [invalid_option] The option direction cannot be "down" here.
      Use "asc" or "desc".
    [invalid_option] A source's collation is that of its sortedBy, and it has none.
      Give the collation to the step that compares.
    "
  `);
});

it("refuses misuse of pivot and unpivot", async () => {
  const text = await refusalsOf(
    () => sales.pivot("shop", {}),
    () => sales.pivot("shop", { prize: ["a"] }),
    () => sales.pivot("photo", { price: ["00"] }),
    () => sales.pivot("id", { price: ["one"] }),
    () => sales.pivot("id", { price: { 2024: 2024, 2023: 2023 } }),
    () => sales.pivot("shop", { price: ["York"], id: ["York"] }),
    () => sales.pivot("shop", { price: ["id"] }),
    () => sales.pivot("shop", { price: ["York"] }, { onError: "null" }),
    () => sales.unpivot("key", { value: [] }),
    () => sales.unpivot("key", { value: ["id", "shop"] }),
    () => sales.unpivot("key", { a: ["id"], b: ["shop"] }),
    () => sales.unpivot("shop", { value: ["id"] }),
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_argument] No column is named.
      Write .pivot("quarter", { amount: ["Q1", "Q2"] }).
    [unknown_column] There is no column "prize" in the flow.
      Did you mean "price"?
    [type_mismatch] Bytes cannot name columns.
      Convert them to text first.
    [invalid_argument] The column "id" is t.int(). "one" is not an integer.
      Give each new column a value that the key can have.
    [integer_key] JavaScript moves a key such as "2023" to the front, so the order of the columns is lost.
      Give a list of pairs: [["name", ...], ["2023", ...]].
    [duplicate_column] There would be two columns "York".
      Rename or drop one.
    [duplicate_column] There would be two columns "id".
      Rename or drop one.
    [invalid_option] The option onError cannot be "null" here.
      Use "fail" or "redirect".
    [invalid_argument] No column is named.
      Write .unpivot("quarter", { amount: ["Q1", "Q2"] }).
    [type_mismatch] The column "shop" is t.string(), but "value" would be t.int().
      Convert the columns to one type.
    [invalid_argument] "b" needs one column for each of the keys "id".
      Give each value the same keys, as in { Q1: "units_q1", Q2: "units_q2" }.
    [duplicate_column] There would be two columns "shop".
      Rename or drop one.
    "
  `);
});

it("refuses misuse of multicast, unionAll and merge", async () => {
  const text = await refusalsOf(
    () => sales.multicast(0),
    () => sales.multicast((all) => all),
    () => sales.unionAll(shops, { map: { idd: "code" } }),
    () => sales.unionAll(shops, { map: { code: "id" } }),
    () => sales.unionAll(shops, { map: { id: "code" }, missing: "null" }),
    () => sales.unionAll(shops, { map: { shop: "town" }, missing: "null" }),
    () => sales.unionAll(shops, { missing: "skip" }),
    () => sales.merge(sales),
    () => sales.merge(sales.drop("photo"), { on: "id" }),
    () => sales.merge(file, { on: "id" }),
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_argument] multicast() takes a number of outputs, or functions.
      Write .multicast(2), or .multicast((rows) => rows.to(destination)).
    [invalid_argument] The function given as multicast must return where the rows go.
      Write (rows) => rows.to(destination), or (rows) => rows.discard().
    [unknown_column] There is no column "idd" in the first input.
      Did you mean "id"?
    [unknown_column] There is no column "code" in the first input.
      The choices are "id", "shop", "price", "photo".
    [type_mismatch] The column "id" is t.int(), but t.bigint() in input 2.
      Convert it to one type in each input.
    [duplicate_column] The option map fills "shop", but the other input has a column of that name too.
      Drop or rename that column first.
    [invalid_option] The option missing cannot be "skip" here.
      Use "error" or "null".
    [invalid_option] No key column is named.
      Write { on: "id" }.
    [unknown_column] There is no column "photo" in input 2.
      Derive it in the input that lacks it, or drop it from the others.
    [invalid_argument] This call needs a flow.
      Start one with source(...).
    "
  `);
});

it("refuses misuse of joins", async () => {
  const text = await refusalsOf(
    () => sales.join(shops),
    () => sales.join(shops, { on: "id" }),
    () => sales.join(shops, { on: { id: "town" } }),
    () => sales.join(shops, { on: { id: "code" } }),
    () => sales.join(shops, { on: { id: "code" }, add: "town", type: "right" }),
    () => sales.join(shops, { on: "shop", type: "cross" }),
    () => sales.join(shops, { on: "shop", type: "outer" }),
    () => sales.join(shops.cache({ on: "shop" }), { on: "shop" }),
    () => sales.mergeJoin(shops, { type: "cross" }),
    () => sales.mergeJoin(shops, { on: "shop", direction: ["asc", "desc"] }),
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_option] No key column is named.
      Write { on: "customer_id" }.
    [unknown_column] There is no column "id" in the right input.
      The choices are "code", "shop", "town".
    [type_mismatch] The key "id" is t.int(), but the right input's is t.string().
      Declare both with one type, or convert one.
    [duplicate_column] The flow already has a column "shop".
      Choose the right input's columns with add, as in add: { newName: rightColumn }.
    [type_mismatch] The key "id" must hold both sides' values, but they are t.int() and t.bigint().
      Convert one to the other's type.
    [invalid_option] A cross join pairs every row with every other, so it has no key.
      Remove on, or choose another type.
    [invalid_option] The option type cannot be "outer" here.
      Use "inner", "left", "right", "full" or "cross".
    [invalid_argument] join() takes a source or a flow as its reference.
      Write .join(csv("customers.csv", columns), { on: "customer_id" }).
    [invalid_option] The option type cannot be "cross" here.
      Use "inner", "left", "right" or "full".
    [invalid_option] There must be as many directions as keys.
      Or give one for all, as in direction: "desc".
    "
  `);
});

it("refuses misuse of caches", async () => {
  const byShop = shops.cache({ on: "shop" });
  const text = await refusalsOf(
    () => sales.lookup(shops.cache(), {}),
    () => sales.lookup(shops.cache({ on: "code" }), {}),
    () => sales.lookup(byShop, { on: { id: "code" } }),
    () => sales.lookup(byShop, { collation: { ignoreCase: true } }),
    () => sales.lookup(shops.cache({ on: ["shop", "code"] }), { on: "shop" }),
    () => sales.lookup(cache(COLUMNS), {}),
    () => sales.lookup(cache(COLUMNS, { on: "idd" }), {}),
    () => byShop,
  );
  expect(text).toMatchInlineSnapshot(`
    "
    [invalid_option] No key column is named.
      Write { on: "customer_id" }.
    [unknown_column] There is no column "code" in the flow, and it is the cache's key.
      Say which column goes with it: on: { flowColumn: "code" }.
    [invalid_option] The cache's key is "shop".
      Match each of those columns once, or look up in another cache.
    [invalid_option] The option collation belongs to the cache.
      Set it where the cache is declared.
    [invalid_option] The cache's key is "shop", "code".
      Match each of those columns once, or look up in another cache.
    [invalid_argument] A cache needs its key.
      Write cache(columns, { on: "id" }).
    [unknown_column] There is no column "idd" in the cache.
      Did you mean "id"?
    [invalid_argument] This call needs a flow.
      Give the flow before its .cache().
    "
  `);
});

it("refuses a Map or a Set in place of an object of names, which would seem empty", async () => {
  const flow = source(rows([], { id: t.int() }));
  const names = new Map([["id", "id"]]);
  const ends = [
    flow.lookup(flow, { on: "id", add: new Set(["id"]) }).discard(),
    flow.unionAll(flow, { map: names }).discard(),
    flow.sort("id", { collation: new Map([["ignoreCase", true]]) }).discard(),
    flow.to(csv("out.csv"), { map: names }),
  ];
  for (const end of ends)
    await expect(explain(dataFlow("flow", [end]))).rejects.toThrow(/Expected an object|cannot be/);
});
