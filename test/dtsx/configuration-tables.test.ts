import { expect, test } from "vitest";
import { packageOf } from "./builder.js";
import { database, log } from "./parts.js";
import { workspaceWith } from "./workspace.js";

const inTable = (connection, table, filter) => ({
  ConfigurationType: 7,
  ConfigurationString: `"${connection}";"[dbo].[${table}]";"${filter}";`,
});
const pathOf = (name) => `\\Package.Variables[User::${name}].Properties[Value]`;

const FILES = {
  "p.dtsx": packageOf({
    connections: [database(), database("Settings"), database("Further")],
    configurations: [
      inTable("Settings", "SSIS Configurations", "Common"),
      inTable("Further", "SSIS Configurations", "own"),
    ],
    variables: { Color: "saved", Size: 1, ApiKey: "" },
    steps: ["Color", "Size", "ApiKey"].map((name) => log(name, `User::${name}`)),
  }),
};
const TABLE = `create table "SSIS Configurations" (ConfigurationFilter, ConfiguredValue, PackagePath, ConfiguredValueType);
  insert into "SSIS Configurations" values
    ('Common', 'sqlite:test.db', '\\Package.Connections[Further].Properties[ConnectionString]', 'String'),
    ('common ', 'red', '${pathOf("Color")}', 'String'), ('Common', '2', '${pathOf("Size")}', 'Int32'),
    ('own', '3', '${pathOf("Size")}', 'Int32'), ('own', 'hush', '${pathOf("ApiKey")}', 'String'),
    ('other', 'blue', '${pathOf("Color")}', 'String')`;

test("tables of configurations are read in order, by a run and by an import that is told where they are", async () => {
  const { command, run, read, logged } = workspaceWith(FILES, TABLE);
  const [told, unread] = await Promise.all([
    command("import p.dtsx --out out --connection Settings=sqlite:test.db --connection Further=sqlite:test.db"),
    run("p.dtsx", 2),
  ]);
  expect(unread).toMatch(/\[SSIS Configurations\] cannot be read.*--connection Settings=URL/s);
  expect([told.status, logged()]).toEqual([0, []]);
  expect(read("out/p.ts")).toContain('default: "red"');
  expect(read("out/p.ts") + read("out/REPORT.md")).not.toContain("hush");
  await run("p.dtsx --param Settings=sqlite:test.db");
  expect(logged()).toEqual(["Color=red", "Size=3", "ApiKey=hush"]);
});
