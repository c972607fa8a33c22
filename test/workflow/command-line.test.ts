import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.ts";
import { rowfuse, shell, start } from "../src/command.ts";
import { folderWith } from "../support/folder.ts";

const IMPORTS = `import { csv, dataFlow, expr, files, forEach, param, path, rows, scriptTask, sequence, source, sql, sqlite, t, text, variable, workflow } from "rowfuse";
  const say = (name, what) => scriptTask(name, { using: { what } }, ({ what }, { log }) => log(what));\n`;
const withoutTimes = (text) => text.replace(/^\d\d:\d\d:\d\d /gm, "").replace(/ +\(?[\d.]+ s\)?/g, "");

describe("parameters", () => {
  const main = `${IMPORTS}
    const rate = param("rate", t.decimal(22, 20), { default: "0.5", description: "Per cent" });
    const [a, b] = [param("a", t.string()), param("b", t.int().nullable())];
    const key = param("api key", t.string(), { sensitive: true, default: "hunter2" });
    export default workflow("job", [say("show", text\`\${rate} \${a} \${b} \${key}\`)]);`;

  test("are listed by --help", async () => {
    expect((await rowfuse(folderWith({ "main.ts": main }).cwd, "run main.ts --help")).stdout).toMatchInlineSnapshot(`
      "Usage: rowfuse run main.ts [--param NAME=VALUE]... [--params FILE] [options]

      parameter  type                default   environment
      rate       t.decimal(22, 20)   "0.5"     ROWFUSE_PARAM_RATE     Per cent
      a          t.string()          required  ROWFUSE_PARAM_A
      b          t.int().nullable()  null      ROWFUSE_PARAM_B
      api key    t.string()          ***       ROWFUSE_PARAM_API_KEY

      For the options, see rowfuse --help.
      "
    `);
  });

  test("come from flags, then a file, then the environment, with all their digits", async () => {
    const { cwd } = folderWith({
      "main.ts": main,
      "p.json": '\uFEFF{ "rate": 0.12345678901234567891, "a": "file 1" }',
    });
    const command = 'ROWFUSE_PARAM_RATE=9 ROWFUSE_PARAM_B=7 "$ROWFUSE" run main.ts --params p.json --param a=flag';
    expect((await shell(cwd, command)).stderr).toContain("job/show: 0.12345678901234567891 flag 7 ***\n");
  });

  test.each(["[1]", "null", '{ "api key": hunter2 }'])(
    "in a file of %s are refused without quoting it",
    async (text) => {
      const { status, stderr } = await rowfuse(
        folderWith({ "main.ts": main, "p.json": text }).cwd,
        "run main.ts --params p.json",
      );
      expect([status, stderr.split("\n")[0]]).toEqual([2, "rowfuse: p.json is not a JSON object in UTF-8."]);
    },
  );
});

describe("a loop over files", () => {
  const project = () =>
    folderWith({
      "in/a.csv": "n\n1\n",
      "in/b.csv": "n\nx\n",
      "columns.ts":
        'import { t } from "rowfuse"; export const columns = { n: t.int() }; export const twice = (n) => 2 * n;',
      "main.ts": `${IMPORTS} import { columns, twice } from "./columns.ts";
        const count = variable("count", t.int(), { initial: 0 });
        const loop = forEach(files("in/*.csv"), (file) => [
          dataFlow("add", [source(csv(file.path, columns)).derive("n", t.int(), (row) => twice(row.n)).to(csv("all.csv", { append: true }))]).retry(0),
          count.set(expr\`\${count} + 1\`),
        ]);
        export default workflow("job", [loop, say("alert", "oh \\x1b[2J").after(loop, { on: "failure", when: expr\`\${count} > 0\` })], { variables: [count] });`,
    });

  test("is logged for people and as JSON Lines, summed up, and resumed", async () => {
    const { cwd, read, write } = project();
    const { status, stdout, stderr } = await rowfuse(cwd, "run main.ts --log logs/run.jsonl");
    expect(status).toBe(1);
    expect(withoutTimes(stderr).replace(/at: .*/g, "at: here")).toMatchInlineSnapshot(`
      "started   job
      started   job/each file
      started   job/each file[a.csv]/pass
      started   job/each file[a.csv]/pass/add
      succeeded job/each file[a.csv]/pass/add
      started   job/each file[a.csv]/pass/set count
      succeeded job/each file[a.csv]/pass/set count
      succeeded job/each file[a.csv]/pass
      started   job/each file[b.csv]/pass
      started   job/each file[b.csv]/pass/add
      error     job/each file[b.csv]/pass/add: Step "source \${file.path}": "x" is not an integer.
                           file: in/b.csv
                           line: 2
                           column: n
                           value: "x"
                           at: here
                           fix: Correct the value, or declare another type.
      failed    job/each file[b.csv]/pass/add
      skipped   job/each file[b.csv]/pass/set count
      failed    job/each file[b.csv]/pass
      failed    job/each file
      started   job/alert
      says      job/alert: oh \\u001b[2J
      succeeded job/alert
      failed    job
      rowfuse: Step "source \${file.path}": "x" is not an integer.
        task: job/each file[b.csv]/pass/add
        file: in/b.csv
        line: 2
        column: n
        value: "x"
        at: here
        fix: Correct the value, or declare another type.
      Finished tasks are noted in .job.checkpoint. To go on from there, add --resume.
      "
    `);
    expect(withoutTimes(stdout)).toMatchInlineSnapshot(`
      "job: failed in, 1 error

      task                          succeeded  failed  skipped    time
      job                                   0       1        0
      job/each file                         0       1        0
      job/each file/pass                    1       1        0
      job/each file/pass/add                1       1        0
      job/each file/pass/set count          1       0        1
      job/alert                             1       0        0

      job/each file/pass/add
      step                 in  out
      source \${file.path}   1    1
      derive n              1    1
      to all.csv            1    1
      "
    `);
    const events = read("logs/run.jsonl")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(events.find(({ type }) => type === "error")).toMatchObject({
      code: "invalid_value",
      task: "job/each file[b.csv]/pass/add",
    });
    write("in/b.csv", "n\n2\n");
    const resumed = await rowfuse(cwd, "run main.ts --resume --quiet --json");
    expect([resumed.stderr, JSON.parse(resumed.stdout), read("all.csv")]).toMatchObject([
      "",
      { status: "done", resumed: true },
      "n\n2\n4\n",
    ]);
  });

  test("is not resumed after a change to a file that it imports, unless that is a fix", async () => {
    const { cwd, read, write } = project();
    await rowfuse(cwd, "run main.ts");
    write("in/b.csv", "n\n2\n");
    write("columns.ts", read("columns.ts").replace("2 * n", "3 * n"));
    expect(await rowfuse(cwd, "run main.ts --resume")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--fixed"),
    });
    expect([(await rowfuse(cwd, "run main.ts --resume --fixed")).status, read("all.csv")]).toEqual([0, "n\n2\n6\n"]);
  });

  test("is explained", async () => {
    const { stdout } = await rowfuse(project().cwd, "explain main.ts");
    expect(stdout).toContain("| Data flow");
    expect(stdout.replace(/^ *\|.*\n/gm, "")).toMatchInlineSnapshot(`
      "job [workflow]
        - variable count: t.int()
        each file [for each file of in/*.csv]
          pass [sequence]
            add [data flow]
              - retries: 0
            set count [count = \${count} + 1]
        alert [script]
          - after "each file" fails and \${count} > 0
      "
    `);
  });
});

test("Ctrl-C rolls back, cleans up and exits 130, and a second run cannot share the checkpoint", async () => {
  const { cwd, list, select } = sqliteWith("create table a (n integer)", {
    "main.ts": `${IMPORTS} import { writeFileSync } from "node:fs";
      async function* stalling() {
        yield { n: 1 };
        writeFileSync("ready", "");
        await new Promise(() => setInterval(() => {}, 1000));
      }
      const db = sqlite("test.db");
      const flow = source(rows(stalling, { n: t.int() }));
      const unit = sequence("unit", [db.execute(sql\`insert into a values (2)\`), dataFlow("load", [flow.to(db.table("a")), flow.to(csv("out/a.csv"))])]);
      export default sequence("job", [db.execute(sql\`insert into a values (1)\`), unit.inTransaction()]);`,
  });
  const { child, ended } = start(cwd, 'exec "$ROWFUSE" run main.ts');
  await vi.waitUntil(() => existsSync(join(cwd, "ready")), 30_000);
  expect(await rowfuse(cwd, "run main.ts --resume")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Another run is using"),
  });
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ status: 130 });
  expect([select("select n from a"), select("select name from sqlite_schema"), list()]).toEqual([
    [[1]],
    [["a"]],
    [".job.checkpoint", "main.ts", "ready", "test.db"],
  ]);
});

test("a workflow's flags are refused for a data flow", async () => {
  const { cwd } = folderWith({
    "main.ts": `${IMPORTS} export default dataFlow("a", [source(rows([], { n: t.int() })).discard()]);`,
  });
  expect([
    (await rowfuse(cwd, "run main.ts --log a")).status,
    (await rowfuse(cwd, "run main.ts --resume")).status,
  ]).toEqual([2, 0]);
});

test("a secret is masked in an error that no task catches", async () => {
  const { cwd } = folderWith({
    "main.ts": `${IMPORTS} const key = param("key", t.string(), { sensitive: true, default: "hunter2" });
      export default scriptTask("leak", { using: { key } }, ({ key }) => new Promise(() => void Promise.reject(new Error(key))));`,
  });
  expect((await rowfuse(cwd, "run main.ts")).stderr).toContain("outside any step: Error: ***");
});
