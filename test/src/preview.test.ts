import { describe, expect, it } from "vitest";
import { numbersTo, sqliteWith } from "../databases/sqlite-file.js";
import { folderWith } from "../support/folder.js";
import { rowfuse, shell } from "./command.js";
import { onTerminal } from "./terminal.js";

const IMPORTS = `import { appendFileSync } from "node:fs";
  import { csv, dataFlow, files, forEach, param, path, rows, sequence, source, sql, sqlite, t, variable, watermark, workflow } from "rowfuse";`;
const numbers = (count) => `n\n${Array.from({ length: count }, (_, n) => `${n + 1}\n`).join("")}`;
const preview = (cwd, flags = "") => shell(cwd, `XDG_CACHE_HOME="$PWD/cache" "$ROWFUSE" preview main.ts ${flags}`);
const numbersIn = (text) => Array.from(text.matchAll(/^ *\d+ +(\d+)$/gm), ([, n]) => Number(n));

describe("rowfuse preview", () => {
  it("shows any output of any step, and writes nothing", async () => {
    const { cwd, list } = folderWith({
      "in.csv": 'id,name,price\n1,null,1.5\n2,,20\nx,bad,1\n4,"",3\n5," 東京\n\x1b[2J",4\n',
      "main.ts": `${IMPORTS}
        const read = source(csv("in.csv", { id: t.int(), name: t.string().nullable(), price: t.decimal(5, 2) }), { onError: "redirect" }).named("read");
        const { dear, otherwise } = read.conditionalSplit({ dear: (row) => row.price.gt(10) }, { name: "split" });
        export default dataFlow("load", [read.errors.to(csv("out/bad.csv")), otherwise.to(csv("out/cheap.csv")), dear.discard()]);`,
    });
    const [first, dear, errors, misspelled] = await Promise.all(
      ["", "--step split", "--step read --output errors", "--step raed"].map((flags) => preview(cwd, flags)),
    );
    expect(first).toEqual({
      status: 0,
      stderr: "",
      stdout: [
        'load: the rows that reach "to out/cheap.csv"',
        "",
        "    id  name                        price",
        "   int  string?             decimal(5, 2)",
        '1    1  "null"                       1.50',
        '2    4  ""                           3.00',
        '3    5  " 東京\\n\\u001b[2J"           4.00',
        "",
        "3 rows in all.\n",
      ].join("\n"),
    });
    expect(dear.stdout).toMatch(/^load: the "dear" rows of "split"\n[\s\S]*\n1 +2 +null +20\.00\n/);
    expect(errors.stdout).toMatch(/\n1 +read +id +invalid_value .* in\.csv +4 +x,bad,1\n/);
    expect(misspelled).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "read"?') });
    expect(list()).toEqual(["in.csv", "main.ts"]);
  });

  it("reads little more than it shows, and nothing that the step does not need", async () => {
    const { cwd } = folderWith({
      "main.ts": `${IMPORTS}
        let made = 0;
        process.on("exit", () => console.error(made));
        const endless = source(rows(function* () { for (;;) yield { n: ++made }; }, { n: t.int() })).filter((row) => row.n % 2 === 0);
        export default dataFlow("load", [endless.unionAll(source(csv("missing.csv", { n: t.int() }))).to(csv("out.csv"))]);`,
    });
    const { status, stdout, stderr } = await preview(cwd, "--step filter --rows 3");
    expect([status, numbersIn(stdout)]).toEqual([0, [2, 4, 6]]);
    expect(Number(stderr)).toBeLessThan(300);
  });

  it("shows the rows before a bad one, which fails it only if it is needed", async () => {
    const main = `${IMPORTS} export default dataFlow("load", [source(csv("in.csv", { n: t.int() })).to(csv("out.csv"))]);`;
    const { cwd } = folderWith({ "in.csv": "n\n1\n2\n3\nx\n", "main.ts": main });
    const [enough, more] = await Promise.all([preview(cwd, "--rows 3"), preview(cwd)]);
    expect([enough.status, numbersIn(enough.stdout)]).toEqual([0, [1, 2, 3]]);
    expect([more.status, numbersIn(more.stdout), more.stderr]).toEqual([
      1,
      [1, 2, 3],
      expect.stringContaining("line: 5"),
    ]);
  });

  it("leaves out side effects, saves no state, and refuses what it would have to run", async () => {
    const { cwd, list, select, read } = sqliteWith(
      `create table a (n integer primary key); insert into a select n from ${numbersTo(3)}`,
      {
        "main.ts": `${IMPORTS}
        const db = sqlite("test.db");
        const fresh = source(watermark("a", db.table("a", { n: t.int() }), { column: "n", state: db }));
        const passed = fresh
          .sqlCommand(db, (row) => sql\`delete from a where n = \${row.n}\`)
          .derive("name", t.string(), (row) => "n" + row.n)
          .exportColumn("name", { path: "name", folder: "exported" })
          .fuzzyLookup(rows([{ name: "n1" }], { name: t.string() }), { on: "name", index: "names.index" })
          .select("n");
        const logged = passed.script({ m: t.int() }, (row) => (appendFileSync("log", "x"), { m: row.n })).select("m").named("logged");
        const taken = source(db.query(sql\`delete from a returning n\`, { n: t.int() })).named("taken");
        export default dataFlow("load", [logged.to(db.table("b", { create: true })), taken.discard()]);`,
      },
    );
    const [passed, logged, taken] = await Promise.all(
      ["select", "logged", "taken"].map((step) => preview(cwd, `--step ${step}`)),
    );
    expect(passed.stdout).toContain("Left out for their side effects: sqlCommand, exportColumn name.\n");
    expect(numbersIn(passed.stdout)).toEqual([1, 2, 3]);
    expect(logged).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining('--allow "script"') });
    expect(taken).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining('--allow "taken"') });
    expect([list(), select("select count(*) from a"), select("select name from sqlite_master")]).toEqual([
      ["main.ts", "test.db"],
      [[3]],
      [["a"]],
    ]);
    expect(numbersIn((await preview(cwd, "--allow script")).stdout)).toEqual([1, 2, 3]);
    expect(read("log")).toBe("xxx");
  });

  it("gives a flow in a workflow the values of its first pass, and runs no other task", async () => {
    const { cwd, list } = folderWith({
      "in/a.csv": numbers(4),
      "in/b.csv": "n\n9\n",
      "main.ts": `${IMPORTS}
        const least = variable("least", t.int(), { initial: 3 });
        const flowOf = (name, from) => dataFlow(name, [source(csv(from, { n: t.int() })).using({ least }).filter((row, { least }) => row.n >= least).to(csv("out.csv", { append: true }))]);
        const loop = forEach(files(path\`\${param("inbox", t.string())}/*.csv\`), (file) => flowOf("each", file.path)).named("files");
        export default sequence("all", [sqlite("a.db").execute(sql\`create table a (n int)\`), loop, flowOf("last", "in/b.csv")], { variables: [least] });`,
    });
    const [either, each, none] = await Promise.all(
      ["--step filter", "--task each --param inbox=in", "--task each --param inbox=no"].map((flags) =>
        preview(cwd, flags),
      ),
    );
    expect(either.stderr).toContain('any of the data flows "all/files/each", "all/last"');
    expect(each.stdout).toMatch(
      /^all\/files is at its first item, in\/a\.csv\.\nNo task has set its variables: least\.\n/,
    );
    expect(numbersIn(each.stdout)).toEqual([3, 4]);
    expect(none).toMatchObject({ status: 2, stderr: expect.stringContaining("No file matches no/*.csv") });
    expect(list()).toEqual(["in", "in/a.csv", "in/b.csv", "main.ts"]);
  });

  it.runIf(process.platform === "linux")("fetches a page for each key on a terminal", async () => {
    const main = `${IMPORTS} export default dataFlow("load", [source(csv("in.csv", { n: t.int() })).to(csv("out.csv"))]);`;
    const { cwd } = folderWith({ "in.csv": numbers(100_000), "main.ts": main });
    const { until, press, ended } = onTerminal(cwd, '"$ROWFUSE" preview main.ts --rows 2 && stty -a');
    for (const [key, page] of [
      ["x ", [1, 2]],
      ["\r", [3, 4]],
      ["q", [5, 6]],
    ]) {
      expect(numbersIn(await until("q: quit"))).toEqual(page);
      press(key);
    }
    const { status, rest } = await ended;
    expect([status, numbersIn(rest), rest]).toEqual([0, [], expect.stringMatching(/ icanon /)]);
  });
});

describe("a viewer", () => {
  const main = `${IMPORTS}
    const seen = source(csv("in.csv", { n: t.int() })).viewer().named("look");
    export default dataFlow("load", [seen.script({}, (row) => (appendFileSync("log", row.n + " "), {})).to(csv("out.csv"))]);`;
  const project = () => folderWith({ "in.csv": numbers(50), "main.ts": main });
  const from = (first, count) => Array.from({ length: count }, (_, index) => first + index);

  it("does nothing off a terminal", async () => {
    const { cwd, read } = project();
    expect(await rowfuse(cwd, "run main.ts")).toMatchObject({ status: 0, stderr: "" });
    expect(read("out.csv")).toBe(numbers(50));
  });

  it.runIf(process.platform === "linux").each(["", "--no-optimize"])(
    "holds later steps back until it is detached %s",
    async (flags) => {
      const { cwd, read, list } = project();
      const { until, press, ended } = onTerminal(cwd, `"$ROWFUSE" run main.ts ${flags}`);
      const first = await until("cancel the run");
      expect([first, numbersIn(first)]).toEqual([expect.stringContaining("load: look\n"), from(1, 20)]);
      // The left arrow ends with D, and F2 with Q.
      press("\x1b[D\x1bOQ ");
      expect(numbersIn(await until("cancel the run"))).toEqual(from(21, 20));
      expect(list()).not.toContain("log");
      press("d");
      expect(await ended).toEqual({ status: 0, rest: expect.stringMatching(/load: done[\s\S]*\nlook +50 +50\n/) });
      expect([read("out.csv"), read("log")]).toEqual([numbers(50), `${from(1, 50).join(" ")} `]);
    },
  );

  it.runIf(process.platform === "linux").each(["q", "\x03"])("cancels the run at %j", async (key) => {
    const { cwd, list, write } = project();
    const next = 'dataFlow("next", [source(rows([], { n: t.int() })).to(csv("next.csv"))])';
    write(
      "main.ts",
      `${main.replace("export default", "const load =")} export default sequence("all", [load.mayFail(), ${next}]);`,
    );
    const { until, press, ended } = onTerminal(cwd, '"$ROWFUSE" run main.ts --no-checkpoint');
    await until("cancel the run");
    press(key);
    expect([(await ended).status, list()]).toEqual([130, ["in.csv", "main.ts"]]);
  });
});
