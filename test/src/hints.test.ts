// The mistakes of a first day, each of which must be told its own remedy.
import { collect, csv, dataFlow, explain, param, rows, source, sql, sqlite, t } from "rowfuse";
import { expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.js";
import { folderWith } from "../support/folder.js";
import { rowfuse } from "./command.js";

const NAME = { name: t.string() };
const names = source(rows([{ name: "Ann" }], NAME));
const day = param("day", t.date(), { default: "2024-01-01" });
const tabs = (options) => source(csv("tabs.txt", { id: t.int(), ...NAME }, options));

test.each([
  ['The choices are "1", "Ann", "York". If the file has no header', () => tabs()],
  ["without a header declare every field", () => tabs({ header: false })],
  ["Without a header, declare every field", () => tabs({ header: false, delimiter: "\t" })],
  ["source(from, { onError })", () => tabs({ onError: "redirect" })],
  ["collation: { ignoreCase: true }", () => names.lookup(names, { on: "name", ignoreCase: true })],
  [".using({ day })", () => names.derive("day", t.date(), day)],
  [".using({ day })", () => names.derive("day", t.date(), () => day)],
  ["derive one with .using()", () => names.select(day)],
  ["Write db.query(", () => source(sqlite("none.db").query(sql`select 1`))],
  ["Relative paths start at", () => source(sqlite("none.db").table("names", NAME))],
])("the hint has: %s", async (hint, flow) => {
  const { cwd } = folderWith({ "tabs.txt": "1\tAnn\tYork\n" });
  await expect(collect(flow(), { cwd })).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
});

test("a sum of decimals in SQLite is told how to be exact, and both ways are", async () => {
  const { db } = sqliteWith(
    "create table sales (total DECIMAL_TEXT(8,2)); insert into sales values ('0.10'), ('0.20')",
  );
  const columns = { total: t.decimal(8, 2) };
  const totalOf = async (flow) => String((await collect(flow))[0].total);
  const selected = (total) => totalOf(source(db.query(sql`select ${total} as total from sales`, columns)));
  for (const sum of [sql`sum(total)`, sql`sum(cast(total as real))`])
    await expect(selected(sum)).rejects.toMatchObject({ hint: expect.stringContaining("round(…, 2)") });
  expect(await selected(sql`round(sum(cast(total as real)), 2)`)).toBe("0.30");
  const all = source(db.table("sales", columns));
  expect(await totalOf(all.aggregate([], (group) => ({ total: group.sum("total") })))).toBe("0.30");
});

test("explain does not say that a fuzzy reference can spill", async () => {
  const plan = await explain(dataFlow("match", [names.fuzzyLookup(rows([], NAME), { on: "name" }).discard()]));
  expect(plan).toContain("must fit in memory");
});

test("a command's help has only its own flags, and a file alone is told to be run", async () => {
  const { cwd } = folderWith();
  const [help, alone] = await Promise.all(["infer --help", "main.ts"].map((args) => rowfuse(cwd, args)));
  expect(help.stdout).toMatch(/^Usage:\n {2}rowfuse infer FILE.*KIND is.*Options:\n {2}--delimiter/s);
  expect(alone.stderr).toContain("Write rowfuse run main.ts.");
});
