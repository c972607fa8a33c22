import { expect, test } from "vitest";
import { idOf, packageOf, packageTree } from "./builder.js";
import { FLOW, LOOPS, OUTSIDE, STATEMENTS, UNRUN } from "./fixtures.js";
import { mutated } from "./mutations.js";
import { ERRORS, LINKS } from "./order-fixtures.js";
import {
  assign,
  database,
  dataFlow,
  eachItem,
  file,
  fileSystem,
  forEach,
  log,
  mail,
  mailServer,
  runPackage,
  script,
  sequence,
  sql,
} from "./parts.js";
import { typeErrorsIn, workspaceWith } from "./workspace.js";

const MUTANTS = Number(process.env.ROWFUSE_MUTANTS ?? 240);

test("a damaged package is converted, or says what is wrong with it", async () => {
  // Each step by itself, as small packages are quick to convert.
  const small = [STATEMENTS, LOOPS, OUTSIDE, UNRUN].flatMap((whole) =>
    whole.steps.map((step) => ({ ...whole, steps: [step], tasks: [], links: [] })),
  );
  const links = { ...LINKS, tasks: [...LINKS.tasks.slice(0, 2), LINKS.tasks.at(-1)], links: LINKS.links.slice(-2) };
  const errors = ERRORS.tasks.map((task) => ({ ...ERRORS, tasks: [task], links: [] }));
  const sound = [...small, ...errors, links, links, ...Array(9).fill(FLOW)];
  const mutants = Array.from({ length: MUTANTS }, (_, seed) => {
    const settings = sound[seed % sound.length];
    return [`in/${seed}.dtsx`, mutated(packageTree({ ...settings, format: seed % 3 === 0 ? 3 : 8 }), seed)];
  });
  const { stdout, stderr } = await workspaceWith(Object.fromEntries(mutants)).command("import in --out out --json");
  expect(stderr).not.toMatch(/^\s+at /m);
  const { totals, packages } = JSON.parse(stdout);
  expect(totals.packages).toBe(MUTANTS);
  for (const status of ["converted", "unfinished", "unreadable"]) expect(totals[status]).toBeGreaterThan(MUTANTS / 30);
  const messages = packages.flatMap((each) => each.items.map(({ message }) => `${each.package}: ${message}`));
  expect(messages.filter((message) => /cannot be loaded|undefined|\[object|NaN/.test(message))).toEqual([]);
});

const EXIT = "process.exit(99)";
const HOSTILE = [
  `a" + ${EXIT} + "' + ${EXIT} + '\` + ${EXIT} + \`\${${EXIT}} */ ${EXIT}; /* \\`,
  `b\n${EXIT}\r${EXIT}\u2028${EXIT}\u2029${EXIT} // @ts-expect-error`,
  "../../..\\..\\escaped",
  "__proto__",
  "class",
  "process",
];

function namedThroughout(text) {
  const [variable, literal] = [`User::${text}`, JSON.stringify(text)];
  const pathOf = (name) => idOf(`${text}${name}`);
  return packageOf({
    name: text,
    Description: `${text} and five more words here`,
    annotations: { Package: text },
    connections: [
      database(),
      database(text, { ConnectionString: `Data Source=${text}` }),
      file(`${text}1`, text),
      mailServer(`${text}2`, text),
    ],
    parameters: { [text]: text },
    variables: { [text]: { value: text, Description: text }, Copy: { value: "", expression: literal } },
    handlers: { OnError: { steps: [log(text, "System::SourceName")] } },
    steps: [
      forEach(text, eachItem([[text]]), { [variable]: 0 }, [log(text, variable)]),
      assign("assign", `@[${variable}] = @[$Package::${text}] + @Copy`),
      sql("select", `SELECT ? AS [${text}]`, {
        ResultType: "ResultSetType_SingleRow",
        results: { [text]: variable },
        bind: [[0, variable]],
      }),
      log("twice", variable),
      dataFlow("flow", {
        query: "SELECT 'x' AS text",
        column: text,
        expression: `#{Columns[text]} + ${literal}`,
        table: "copied",
      }),
      sequence("off", {
        Disabled: true,
        tasks: [
          script(text, text, { ReadWriteVariables: variable }),
          sql("sql", text, { on: text }),
          fileSystem("files", { TaskOperationType: "DeleteFile", TaskSourcePath: pathOf(1) }),
          mail("mail", {
            SMTPServer: pathOf(2),
            From: "a@example.com",
            To: "b@example.com",
            Subject: text,
            MessageSource: text,
          }),
          { name: "other", kind: `Acme.${text}` },
        ],
      }),
    ],
  });
}

test("no name or text in a package becomes code, or leads out of the folder", async () => {
  const names = HOSTILE.map((text) => `${text.replace(/[/\\\s]/g, "_").slice(0, 60)}.dtsx`);
  const { command, run, list, logged, select, cwd } = workspaceWith(
    {
      ...Object.fromEntries(HOSTILE.map((text, place) => [`in/${names[place]}`, namedThroughout(text)])),
      "in/all.dtsx": packageOf({
        name: HOSTILE[2],
        steps: names.map((inProject, place) => runPackage(`${place}`, { inProject })),
      }),
    },
    "create table copied (text)",
  );
  const before = list();
  const [imported] = await Promise.all([command("import in --out a/b/c/out --json"), run("in/all.dtsx")]);
  expect(
    JSON.parse(imported.stdout).packages.flatMap(({ items }) => items.filter(({ disabled }) => !disabled)),
  ).toEqual([]);
  expect(list().filter((name) => !name.startsWith("a/b/c/out") && !before.includes(name))).toEqual([
    "a",
    "a/b",
    "a/b/c",
  ]);
  expect(logged()).toEqual(HOSTILE.flatMap((text) => [`${text}=${text}`, `twice=${text}${text}`]));
  expect(select("select text from copied").flat()).toEqual(HOSTILE.map((text) => `x${text}`));
  expect(await typeErrorsIn(cwd, "a/b/c/out/*.ts")).toBe("");
});
