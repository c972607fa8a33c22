// Lookups share one read of references that are written alike, but only if those must give the same rows.
import {
  csv,
  dataFlow,
  files,
  forEach,
  param,
  path,
  recordset,
  rows,
  run,
  sequence,
  source,
  sql,
  sqlite,
  t,
  variable,
} from "rowfuse";
import { expect, it } from "vitest";
import { folderWith } from "../../support/folder.js";

const COLUMNS = { id: t.int(), name: t.string() };
const FILES = { "in/a.csv": "id,name\n1,a\n", "in/b.csv": "id,name\n1,b\n" };
const named = (name) => source(rows([{ id: 1, name }], COLUMNS));
const inBoth = (one, other) =>
  dataFlow("look", [
    source(rows([{ id: 1 }], { id: t.int() }))
      .lookup(one, { on: "id", add: { one: "name" } })
      .lookup(other, { on: "id", add: { other: "name" } })
      .select("one", "other")
      .to(csv("out.csv", { header: false, append: true })),
  ]);

async function outputOf(task) {
  const { cwd, read } = folderWith(FILES);
  await run(task, { cwd });
  return read("out.csv");
}

it("tells two empty recordsets apart", async () => {
  const [one, other] = [recordset(COLUMNS), recordset(COLUMNS)];
  const fill = dataFlow("fill", [named("a").to(one), named("b").to(other)]);
  expect(await outputOf(sequence("both", [fill, inBoth(one, other)]))).toBe("a,b\n");
});

it("tells the items of two loops apart, in a path and in SQL", async () => {
  const db = sqlite("names.db");
  const create = db.execute(sql`create table unused (id int)`);
  const byPath = (file) => csv(path`in/${file.name}`, COLUMNS);
  const byQuery = (file) => db.query(sql`select 1 as id, substr(${file.name}, 1, 1) as name`, COLUMNS);
  for (const referenceOf of [byPath, byQuery]) {
    const loops = forEach(files("in/*.csv"), (one) =>
      forEach(files("in/*.csv"), (other) => inBoth(referenceOf(one), referenceOf(other))),
    );
    expect(await outputOf(sequence("both", [create, loops]))).toBe("a,a\na,b\nb,a\nb,b\n");
  }
});

it("reads a file once if two templates name it by the same Refs", async () => {
  const folder = param("folder", t.string(), { default: "in" });
  const file = variable("file", t.string(), { initial: "a" });
  const referenceOf = () => csv(path`${folder}/${file}.csv`, COLUMNS);
  const task = sequence("once", [inBoth(referenceOf(), referenceOf())], { variables: [file] });
  const { tasks } = await run(task, { cwd: folderWith(FILES).cwd });
  expect(tasks.at(-1).steps.filter(({ name }) => name.startsWith("source "))).toHaveLength(1);
});
