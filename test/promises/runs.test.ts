// What holds of every run, whatever its steps and its tuning.
import { collect, csv, dataFlow, param, rows, run, sequence, source, sql, t } from "rowfuse";
import { expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.ts";
import { folderWith } from "../support/folder.ts";
import { errorOf } from "../support/modes.ts";

test("a step that can fail is run in every mode, though nothing uses its column", async () => {
  const shares = source(rows([{ n: 4 }, { n: 3 }, { n: 5 }], { n: t.int() }))
    .derive("half", t.int(), ({ n }) => n / 2)
    .drop("half");
  expect(await errorOf((mode) => collect(shares, mode))).toMatchObject({ column: "half", line: 2 });
});

test("the rows that are read are those written, filtered and rejected", async () => {
  const { cwd } = folderWith({ "in.csv": "n\n1\n2\nx\n4\n5\n6\n7\n" });
  const read = source(csv("in.csv", { n: t.int() }), { onError: "redirect" });
  const ends = [read.filter(({ n }) => n > 2).to(csv("out.csv")), read.errors.discard()];
  const { steps } = await run(dataFlow("counts", ends), { cwd });
  expect(steps.slice(0, 3)).toMatchObject([
    { rowsIn: 7, rowsOut: 6, filtered: 0, rejected: 1 },
    { rowsIn: 6, rowsOut: 4, filtered: 2, rejected: 0 },
    { rowsIn: 4, rowsOut: 4, filtered: 0, rejected: 0 },
  ]);
});

test("a closure is called once for each row, in order, even where its values repeat or go unused", async () => {
  const letters = [..."abab".repeat(20)];
  const { cwd } = folderWith({ "in.csv": `letter\n${letters.join("\n")}\n` });
  const seen = [];
  const noted = source(csv("in.csv", { letter: t.string() }))
    .derive("calls", t.int(), ({ letter }) => seen.push(letter), { onError: "null" })
    .drop("calls");
  await collect(noted, { cwd, threads: 2, chunkSize: 32 });
  expect(seen).toEqual(letters);
});

test("a name that reads as JavaScript is only a name", async () => {
  const name = '": 0, "b';
  const flow = source(rows([{ [name]: 6 }], { [name]: t.int() })).derive("keys", t.string(), (row) =>
    JSON.stringify(row),
  );
  expect(await collect(flow)).toEqual([{ [name]: 6, keys: JSON.stringify({ [name]: 6 }) }]);
});

test("a value or a name that reads as SQL is only a value or a name", async () => {
  const { cwd, db, select } = sqliteWith('create table "say ""when""" (said text)');
  const said = "one'), ('two";
  const insert = db.execute(sql`insert into ${sql.identifier('say "when"')} values (${param("said", t.string())})`);
  await run(sequence("note", [insert]), { cwd, params: { said }, checkpoint: false });
  expect(select('select said from "say ""when"""')).toEqual([[said]]);
});
