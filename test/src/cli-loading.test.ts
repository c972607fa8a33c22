import { cpSync, readdirSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith } from "../support/folder.js";
import { IMPORTS, ROOT, rowfuse, shell } from "./command.js";

const HELPER = `${IMPORTS}\nexport const numbers = source(rows([{ n: 1 }], { n: t.int() }));`;
const mainOf = (helper) =>
  `${IMPORTS}\nimport { numbers } from "${helper}";\nexport default dataFlow("copy", [numbers.to(csv("out.csv"))]);`;

function install(cwd) {
  const copy = join(cwd, "node_modules/rowfuse");
  cpSync(join(ROOT, "dist"), join(copy, "dist"), { recursive: true, filter: (path) => !path.endsWith("/types") });
  cpSync(join(ROOT, "package.json"), join(copy, "package.json"));
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
}

describe("loading a pipeline", () => {
  it("takes TypeScript with imports and top-level await, and relative paths from the working directory", async () => {
    const { cwd, read } = folderWith({
      "etl/rates.ts": "export enum Rate { Double = 2 }\nexport const scaled = (n: number): number => n * Rate.Double;",
      "etl/main.ts": `${IMPORTS}
        import { scaled } from "./rates.js";
        const n: number = await Promise.resolve(21);
        const flow = source(rows([{ n }], { n: t.int() })).derive("n", t.int(), (row) => scaled(row.n as number));
        export default dataFlow("scale", [flow.to(csv("out/n.csv"))]);`,
    });
    expect(await rowfuse(cwd, "run etl/main.ts")).toMatchObject({ status: 0, stderr: "" });
    expect(read("out/n.csv")).toBe("n\n42\n");
  });

  describe.each(["without", "with"])("in a project %s its own copy of rowfuse", (has) => {
    it.each([
      ["main.mjs", "helper.mjs"],
      ["etl/main.js", "etl/helper.js"],
      ["main.ts", "helper.mjs"],
    ])("runs %s, which imports %s", async (main, helper) => {
      const files = { [main]: mainOf(`./${helper.replace("etl/", "")}`), [helper]: HELPER };
      const { cwd, read } = folderWith({ ...files, "package.json": '{ "type": "module" }' });
      if (has === "with") install(cwd);
      expect(await rowfuse(cwd, `run ${main}`)).toMatchObject({ status: 0, stderr: "" });
      expect(read("out.csv")).toBe("n\n1\n");
    });
  });

  it("takes CommonJS", async () => {
    const { cwd, read } = folderWith({
      "main.cjs": `const { csv, dataFlow, rows, source, t } = require("rowfuse");
        module.exports = dataFlow("copy", [source(rows([{ n: 1 }], { n: t.int() })).to(csv("out.csv"))]);`,
    });
    expect(await rowfuse(cwd, "run main.cjs")).toMatchObject({ status: 0, stderr: "" });
    expect(read("out.csv")).toBe("n\n1\n");
  });
});

it("the command's compiled form is kept by a run, and not trusted once it or the command has changed", async () => {
  const { cwd } = folderWith({ "main.mjs": mainOf("./helper.mjs"), "helper.mjs": HELPER });
  install(cwd);
  const largestIn = (folder) =>
    readdirSync(folder)
      .map((name) => join(folder, name))
      .sort((one, other) => statSync(other).size - statSync(one).size)[0];
  const installed = (args) => shell(cwd, `XDG_CACHE_HOME="$PWD/cache" node node_modules/rowfuse/dist/cli.cjs ${args}`);
  const run = async () => expect(await installed("run main.mjs")).toMatchObject({ status: 0, stderr: "" });
  await run();
  const compiled = largestIn(join(cwd, "cache/rowfuse"));
  const written = statSync(compiled).mtimeMs;
  await run();
  expect(statSync(compiled).mtimeMs).toBe(written);

  const damaged = readFileSync(compiled).fill(0xff, 1000);
  writeFileSync(compiled, damaged);
  await run();
  expect(readFileSync(compiled).equals(damaged)).toBe(false);

  // V8 itself compares only the lengths.
  const { stdout: version } = await installed("--version");
  const other = version.replace(/\d/g, "9");
  const command = largestIn(join(cwd, "node_modules/rowfuse/dist/command"));
  writeFileSync(command, readFileSync(command, "utf8").replaceAll(`"${version.trim()}"`, `"${other.trim()}"`));
  expect((await installed("--version")).stdout).toBe(other);
});

it("a package's run makes the cache folder too, but never from a relative path", async () => {
  const { cwd, list } = folderWith({
    "empty.dtsx": `<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:refId="Package"
      DTS:ExecutableType="Microsoft.Package" DTS:ObjectName="empty">
      <DTS:Property DTS:Name="PackageFormatVersion">8</DTS:Property></DTS:Executable>`,
  });
  const dtexec = (variables) => shell(cwd, `${variables} node "${join(ROOT, "dist/cli.cjs")}" dtexec /F empty.dtsx`);
  expect(await dtexec("HOME= XDG_CACHE_HOME=")).toMatchObject({ status: 0 });
  expect(list()).not.toContain(".cache");
  expect(await dtexec('XDG_CACHE_HOME="$PWD/cache"')).toMatchObject({ status: 0 });
  expect(list()).toContainEqual(expect.stringMatching(/^cache.rowfuse.command-.*\.v8$/));
  expect(statSync(join(cwd, "cache/rowfuse")).mode & 0o777).toBe(0o700);
});

describe("a pipeline that is wrong", () => {
  it("fails if it waits for ever as it loads", async () => {
    const { cwd } = folderWith({ "main.mjs": "await new Promise(() => {});" });
    expect(await rowfuse(cwd, "run main.mjs")).toMatchObject({ status: 1 });
  });

  const cannotLoad = "rowfuse: The file cannot be loaded:";
  it.each([
    [
      "a syntax error",
      { "main.ts": "const a: number = 1;\nconst b = ;" },
      `${cannotLoad} SyntaxError: Unexpected token\n  at: main.ts:2\n`,
    ],
    [
      "a syntax error in an import",
      { "main.mjs": 'import "./other.mjs";', "other.mjs": "\n\nlet let;" },
      `${cannotLoad} SyntaxError: Unexpected reserved word 'let'.\n  at: other.mjs:3\n`,
    ],
    [
      "a throw, running the file only once",
      { "main.mjs": 'console.error("once");\nJSON.parse("");' },
      `once\n${cannotLoad} SyntaxError: Unexpected end of JSON input\n  at: main.mjs:2\n`,
    ],
    [
      "a throw in an import",
      { "main.ts": 'import "./a (b)/other.js";', "a (b)/other.ts": 'type A = {\n  a: 1;\n};\nthrow new Error("no");' },
      `${cannotLoad} Error: no\n  at: a (b)/other.ts:4\n`,
    ],
    [
      "a missing import",
      { "main.ts": '\nimport "./absent.js";' },
      `${cannotLoad} Cannot find module './absent.js'\n  at: main.ts:2\n  fix: Correct the import, or install the package.\n`,
    ],
    [
      "a builder's misuse",
      { "main.ts": `${IMPORTS}\n\nt.float(16);` },
      "rowfuse: A float has 32 or 64 bits, not 16.\n  at: main.ts:3\n",
    ],
    [
      "a step in the middle of a chain",
      {
        "main.ts": `${IMPORTS}
          interface Unused {
            n: number;
          }
          const flow = source(rows([], { total: t.int() }))
            .filter((row) => row.total > 0)
            .select("totl")
            .sort("totl");
          export default dataFlow("wrong", [flow.discard()]);`,
      },
      'rowfuse: Step "select": There is no column "totl" in the flow.\n  column: totl\n  at: main.ts:7\n  fix: Did you mean "total"?\n',
    ],
    [
      "no default export",
      { "main.ts": "export const a = 1;" },
      'rowfuse: The file\'s default export is not a data flow or a workflow.\n  at: main.ts\n  fix: End it with export default dataFlow("name", [...]) or workflow("name", [...]).\n',
    ],
  ])("names the place of %s", async (_, files, expected) => {
    const { cwd } = folderWith(files);
    const { status, stdout, stderr } = await rowfuse(cwd, `run ${Object.keys(files)[0]}`);
    const complaint = stderr.replace(`${realpathSync(cwd)}/`, "").replace(/(:\d+):\d+$/m, "$1");
    expect({ status, stdout, complaint }).toEqual({ status: 2, stdout: "", complaint: expected });
  });
});
