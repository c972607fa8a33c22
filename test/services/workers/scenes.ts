// The tasks that spread.test.ts runs, and that its workers load.
import {
  csv,
  dataFlow,
  env,
  excel,
  expr,
  files,
  fixedWidth,
  forEach,
  jsonLines,
  param,
  path,
  rows,
  runProcess,
  sequence,
  source,
  sql,
  sqlite,
  system,
  t,
  workflow,
} from "rowfuse";

const notes = { id: t.int(), note: t.string().nullable() };
const withRejects = (name, endpoint) => {
  const read = source(endpoint, { onError: "redirect" });
  return dataFlow(name, [read.to(csv("out/good.csv")), read.errors.to(csv("out/bad.csv"))]);
};

export const readers = {
  csv: withRejects("csv", csv("in/*.csv", { ...notes, file: t.string() }, { fileColumn: "file", maxRowSize: 400 })),
  titled: withRejects("titled", csv("in/*.csv", notes, { skipRows: 2, encoding: "windows-1252" })),
  footer: withRejects("footer", csv("in/*.csv", notes, { skipFooter: 1 })),
  fixed: withRejects("fixed", fixedWidth("in/*.csv", notes, { widths: { id: 5, note: 8 } })),
  json: withRejects("json", jsonLines("in/*.csv", notes)),
};

const numbers = (file = "in.csv") => source(csv(file, { n: t.int() }));

export const failing = dataFlow("failing", [
  numbers()
    .derive("part", t.int(), expr("100 / (n % 700)"))
    .named("divide")
    .sort({ column: "n", direction: "desc" })
    .derive("tiny", t.int(8), (row) => row.n % 129)
    .named("shrink")
    .to(csv("out/kept.csv")),
  numbers().to(sqlite("dw.db").table("kept", { create: true })),
]);

export const sorted = dataFlow("sorted", [numbers().sort({ column: "n", direction: "desc" }).to(csv("out.csv"))]);

export const mixed = (() => {
  let seen = 0;
  const names = source(rows([{ n: 1, name: "one" }], { n: t.int(), name: t.string() }));
  const shops = sqlite(env("SHOP_DB")).query(sql`select n, shop from shops where n <= ${param("most", t.int())}`, {
    n: t.int(),
    shop: t.string(),
  });
  const known = numbers()
    .lookup(names, { on: "n", add: "name", noMatch: "null" })
    .lookup(shops, { on: "n", add: "shop", noMatch: "null" })
    .fuzzyLookup(names, { on: "name", add: { like: "n" } })
    .select("n", "name", "shop", "like")
    .using({ factor: param("factor", t.int()) })
    .derive("marker_of_code", t.int(), (row, { factor }) => row.n * factor)
    .audit({ run: "executionInstanceGuid" })
    .rowCount();
  const signed = known
    .using({ key: param("key", t.string(), { sensitive: true }) })
    .derive("signed", t.int(), (row, { key }) => row.n + key.length)
    .rowNumber("place")
    .derive("seen", t.int(), () => ++seen);
  const task = dataFlow("mixed", [
    signed.drop("run").to(excel("out/signed.xlsx")),
    signed.drop("run").to(csv("out/signed.csv")),
    known.distinct("run").select("n").to(csv("out/runs.csv")),
  ]);
  return { task, count: known.count, reset: () => (seen = 0) };
})();

export const appending = dataFlow("appending", [
  numbers()
    .multicast((all) => all.to(sqlite("dw.db").table("loaded", { create: true })))
    .to(csv("out/all.csv", { append: true })),
]);

/** Prints the id of the rowfuse process that runs it. Its own parent is its watcher. */
const WHOSE = "sed -n 's/^PPid:\\s*//p' /proc/$PPID/status";
const whose = runProcess("sh", [
  "-c",
  `${WHOSE} >> "$0"; sleep "$1"; ${WHOSE}`,
  "started",
  param("seconds", t.int(), { default: 0 }),
]);
export const program = sequence("program", [whose]);
export const programSaid = whose.result.stdout;

export const secretive = sequence("secretive", [runProcess("sh", ["-c", `${WHOSE} > parent`])]).sensitive();

/** Takes a while to end when it is asked to. */
const LINGER = "trap 'sleep 0.5; echo end >> log; exit' TERM; echo begin >> log; sleep 60 & wait";
export const lingering = sequence("lingering", [runProcess("sh", ["-c", LINGER])]);

export const nightly = workflow("nightly", [
  forEach(
    files("in/*.csv"),
    (file) =>
      dataFlow("copy", [
        numbers(file.path)
          .using({ from: file.stem, task: system.taskName })
          .derive("from", t.string(), (_, { from, task }) => `${task} ${from}`)
          .to(csv(path`out/${file.name}`)),
      ]),
    { parallel: true },
  ),
  dataFlow("total", [
    numbers("in/*.csv")
      .aggregate([], (group) => ({ sum: group.sum("n") }))
      .to(csv("total.csv")),
  ]),
]);

export default workflow("scenes", [
  ...Object.values(readers),
  failing,
  sorted,
  mixed.task,
  appending,
  program,
  secretive,
  lingering,
  nightly,
]);
