import { collect, dataFlow, explain, rows, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { expectLoaded, ORDER_FILES, ORDERS_PROGRAM } from "./orders.js";
import { loadOrders } from "./programs/orders.js";
import { asCommonJs, jsonFrom, projectWith, tool } from "./project.js";

test.each([
  ["plain JavaScript", "node", "main.mjs", ORDERS_PROGRAM],
  ["CommonJS", "node", "main.cjs", asCommonJs(ORDERS_PROGRAM)],
  ["tsx, as an ES module", tool("tsx"), "main.mts", ORDERS_PROGRAM],
  ["tsx, in a CommonJS package", tool("tsx"), "main.ts", ORDERS_PROGRAM],
  ["tsx, as a .cts file", tool("tsx"), "main.cts", ORDERS_PROGRAM],
])("runs on workers from %s", async (_, host, file, program) => {
  const { cwd, read } = projectWith({ ...ORDER_FILES, [file]: program });
  expectLoaded(jsonFrom(await shell(cwd, `${host} ${file}`)), read("out.csv"));
});

test("runs on workers from vitest", async () => {
  const { cwd, read } = folderWith(ORDER_FILES);
  expectLoaded(await loadOrders(cwd), read("out.csv"));
});

test("a function that is only called as a bundler's name helper would be is still captured", async () => {
  const __name = (value, name) => `${name}${value()}`;
  const flow = source(rows([{ id: 1 }], { id: t.int() })).derive("text", t.string(), () => __name(() => 1, "one"));
  expect(await collect(flow)).toEqual([{ id: 1, text: "one1" }]);
  expect(await explain(dataFlow("flow", [flow.discard()]))).toContain("captures `__name`");
});

test("require and import give one copy", async () => {
  const program = 'import("rowfuse").then(({ Decimal }) => console.log(Decimal === require("rowfuse").Decimal))';
  expect(jsonFrom(await shell(projectWith({ "main.cjs": program }).cwd, "node main.cjs"))).toBe(true);
});

test("has types in CommonJS", async () => {
  const use = `const flow = source(rows([{ id: 1 }], { id: t.int() }));
    // @ts-expect-error There is no such column.
    flow.filter((row) => row.idd > 0);`;
  const { cwd } = projectWith({
    "typed.cts": `import { rows, source, t } from "rowfuse";\n${use}`,
    "plain.cjs": `const { rows, source, t } = require("rowfuse");\n${use}`,
  });
  const flags = "--noEmit --strict --skipLibCheck --checkJs --module nodenext --types node";
  expect(await shell(cwd, `${tool("tsc")} ${flags} typed.cts plain.cjs`)).toEqual({
    status: 0,
    stdout: "",
    stderr: "",
  });
});

test("the date and time classes have their names, and the form that V8 needs to optimise their callers", async () => {
  const names = ["PlainDate", "PlainTime", "PlainDateTime", "OffsetDateTime"];
  const program = `import { ${names} } from "rowfuse";
    console.log(JSON.stringify([${names}].filter((Value) => %HasFastProperties(Value)).map(({ name }) => name)));`;
  const { cwd } = projectWith({ "main.mjs": program });
  expect(jsonFrom(await shell(cwd, "node --allow-natives-syntax main.mjs"))).toEqual(names);
});
