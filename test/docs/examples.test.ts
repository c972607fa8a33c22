// The `ts` blocks of a page, in order, are one program. Its `text output` blocks are what that prints. A block marked
// `csv NAME` is a file that it reads or, if NAME starts with out/, one that it must write.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, test } from "vitest";
import { ROOT, rowfuse, shell } from "../src/command.js";
import { projectWith, typeCheck } from "./project.js";

const ABOUT_INTERNALS = ["docs/architecture.md", "docs/performance.md"];
const EXAMPLE = "examples/orders/pipeline.ts";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith(".md") && !ABOUT_INTERNALS.includes(name))
  .map(readPage)
  .filter(({ program }) => program !== "");
const [README, ...MANUAL] = PAGES;

function readPage(name) {
  const blocks = [...readFileSync(join(ROOT, name), "utf8").matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```$/gm)];
  const marked = (wanted) => blocks.flatMap(([, kind, label, text]) => (kind === wanted ? [[label, text]] : []));
  const joined = (labelled) => labelled.map(([, text]) => text).join("");
  return {
    name,
    program: joined(marked("ts")),
    printed: joined(marked("text").filter(([label]) => label === "output")),
    inputs: marked("csv").filter(([file]) => !file.startsWith("out/")),
    outputs: marked("csv").filter(([file]) => file.startsWith("out/")),
  };
}

test("every page's code and the examples type-check against the published types", async () => {
  const programs = Object.fromEntries(PAGES.map(({ name, program }) => [`${name}.ts`, program]));
  const examples = [EXAMPLE, "examples/inbox/workflow.ts"];
  expect(await typeCheck(programs, examples)).toEqual({ status: 0, stdout: "", stderr: "" });
});

test.each(MANUAL)("$name prints and writes what it shows", async ({ program, printed, inputs, outputs }) => {
  const { cwd, read } = projectWith({ "page.ts": program, ...Object.fromEntries(inputs) });
  const { status, stdout, stderr } = await shell(
    cwd,
    "node_modules/rowfuse/node_modules/.bin/esbuild page.ts --outfile=page.js --log-level=error && node page.js",
  );
  expect({ status, stdout }, stderr).toEqual({ status: 0, stdout: printed });
  expect(outputs.map(([file]) => [file, read(file)])).toEqual(outputs);
});

test("the README's pipeline totals the good rows, and sets the bad one aside", async () => {
  const sales = "store,price,quantity\nLeeds,2.50,4\nYork,9.99,1\nLeeds,0.10,3\nYork,free,1\n";
  const { cwd, read } = projectWith({ "pipeline.ts": README.program, "sales.csv": sales });
  expect(await rowfuse(cwd, "run pipeline.ts")).toMatchObject({ status: 0 });
  expect(read("out/revenue.csv")).toBe("store,revenue\nLeeds,10.30\nYork,9.99\n");
  expect(read("out/rejects.csv")).toContain('sales.csv,5,"York,free,1"\n');
});

test("the example accounts for every order, however often it runs", async () => {
  const { cwd, read } = projectWith({});
  for (let runs = 0; runs < 2; runs++) expect(await rowfuse(cwd, `run ${EXAMPLE}`)).toMatchObject({ status: 0 });
  const ordersIn = (file) => read(`out/${file}.csv`).match(/(?<=^|")10\d\d(?=,)/gm);
  expect(["large-orders", "unknown-products", "rejects"].map(ordersIn)).toEqual([
    ["1002", "1003", "1010"],
    ["1007"],
    ["1005", "1008", "1011"],
  ]);
  const select = (text) => new Sqlite(join(cwd, "out/warehouse.db")).prepare(text).raw().all();
  expect(select("select order_id from orders").flat()).toEqual([1001, 1002, 1003, 1004, 1006, 1009, 1010, 1012]);
  expect(select("select count(*) from products")).toEqual([[6]]);
  expect(select("select * from sales_by_category")).toEqual([
    ["Equipment", 4, "2442.40"],
    ["Coffee", 3, "908.00"],
    ["Supplies", 1, "98.75"],
  ]);
});
