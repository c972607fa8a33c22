// Files that SSIS wrote come out the same when they are read and written by their columns' SSIS types.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csv, dataFlow, run, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.js";
import { rowfuse } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { inEveryMode } from "../support/modes.js";
import { sharedPath } from "./shared-data.js";

const TYPES = {
  text: t.string(),
  DT_I8: t.int(),
  DT_BOOL: t.boolean(),
  DT_CY: t.decimal(19, 4),
  DT_NUMERIC: t.decimal(8, 2),
  DT_GUID: t.uuid(),
  DT_DBDATE: t.date(),
  DT_DBTIMESTAMP: t.timestamp(),
};
const POLLYN = "JonathanPollyn__SSIS-ETL-Packages";
const EMPLOYEES = { DT_I8: [0, 6], DT_DBDATE: [2, 5] };
const PRODUCTS = { DT_BOOL: [3, 4], DT_CY: [8, 9], DT_NUMERIC: [13], DT_DBTIMESTAMP: [20, 21, 22, 24], DT_GUID: [23] };

test.each([
  [`${POLLYN}/Destination/Merge_Data.txt`, EMPLOYEES],
  [`${POLLYN}/Destination/Merge_Join_Data.txt`, EMPLOYEES],
  [`${POLLYN}/Destination/VarDataOne.txt`, EMPLOYEES],
  [`${POLLYN}/Destination/Parameter Data.txt`, { DT_I8: [0], DT_CY: [2] }],
  [`${POLLYN}/Data/Products.txt`, PRODUCTS],
  ["7045kHz__dtsx/SSIS_EXAMPLES/Expressions.csv", { DT_I8: [0, 9], DT_GUID: [5, 6], DT_DBTIMESTAMP: [7, 8] }],
])("%s", async (name, places) => {
  const linesOf = (path) => readFileSync(path, "latin1").split(/\r?\n/);
  const [header, ...lines] = linesOf(sharedPath("../ssis/packages", name));
  const names = header.split(",");
  // A bare field with a line end in it, or a comma before the last column, cannot be read back by SSIS either.
  const rows = lines.filter(
    (line) => /^\d+,/.test(line) && (name.endsWith(".csv") || line.split(",").length === names.length),
  );
  const typed = Object.entries(places).flatMap(([format, fields]) => fields.map((field) => [names[field], format]));
  const formats = Object.fromEntries(typed);
  const columns = Object.fromEntries(names.map((column) => [column, TYPES[formats[column] ?? "text"].nullable()]));
  const options = { formats, qualifier: "", encoding: "windows-1252", ragged: true, quote: [], unchecked: true };
  const { cwd } = folderWith({ in: Buffer.from([header, ...rows].join("\n"), "latin1") });
  const copied = await inEveryMode(async (mode) => {
    await run(dataFlow("copy", [source(csv("in", columns, options)).to(csv("out", options))]), {
      ...mode,
      cwd,
      chunkSize: 4096,
    });
    return linesOf(join(cwd, "out"));
  });
  expect(rows.length).toBeGreaterThan(5);
  expect(copied).toEqual([header, ...rows, ""]);
});

test("the Merge package writes the file that SSIS did, from the rows that are in it", async () => {
  const saved = readFileSync(sharedPath("../ssis/packages", POLLYN, "Destination/Merge_Data.txt"), "latin1");
  const { cwd, plain, read } =
    sqliteWith(`create table Person (BusinessEntityID integer, FirstName text, LastName text);
    create table Employee (BusinessEntityID integer, JobTitle text, BirthDate date, MaritalStatus text, Gender text, HireDate date, VacationHours integer)`);
  const lines = saved.split(/\r?\n/).slice(1, -1);
  plain.transaction(() => {
    for (const [id, ...fields] of lines.map((line) => line.split(",")).reverse()) {
      if (fields[0] === "") plain.prepare("insert into Person values (?, 'a', 'b')").run([id]);
      else
        plain
          .prepare("insert into Employee values (?, ?, ?, ?, ?, ?, ?)")
          .run([id, fields.slice(0, -5).join(), ...fields.slice(-5)]);
    }
  })();
  const path = sharedPath("../ssis/packages", POLLYN, "Introduction to SSIS/Merge_Transformation.dtsx");
  const flags = "--connection Main_ADW=test.db --connection Merge_DESC=out.txt --param Password=x --quiet";
  expect(await rowfuse(cwd, `run '${path}' ${flags}`)).toMatchObject({ status: 0, stderr: "" });
  expect(read("out.txt").split("\r\n")).toEqual(saved.split(/\r?\n/));
});
