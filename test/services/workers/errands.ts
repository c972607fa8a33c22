// The workflows that spread-tasks.test.ts runs, and that its workers load. Each has a task that others can run beside.
import {
  childWorkflow,
  copyFile,
  csv,
  dataFlow,
  download,
  env,
  files,
  forEach,
  moveFile,
  param,
  path,
  postgres,
  range,
  runProcess,
  scriptTask,
  sendMail,
  sequence,
  sftp,
  smtp,
  source,
  sql,
  sqlite,
  t,
  text,
  variable,
  workflow,
} from "rowfuse";

const dw = postgres(env("ERRANDS_DB"));
const given = (name) => param(name, t.string());
const idle = scriptTask("idle", () => {});
const beside = (name, ...tasks) => workflow(name, [...tasks, idle]);

export const inbox = workflow("inbox", [
  forEach(
    files("in/*.csv"),
    (file) => {
      const rows = source(csv(file.path, { n: t.int() })).rowCount();
      const price = scriptTask(
        "price",
        { using: { count: rows.count }, result: { due: t.decimal(9, 2) } },
        ({ count }, { log, warn }) => {
          log(`${count} rows`);
          if (count === 1) warn("only one");
          return { due: `${count}.25` };
        },
      );
      return sequence("file", [
        dataFlow("load", [rows.to(csv(path`out/${file.name}`))]),
        price,
        dw.execute(sql`insert into audit values (${file.name}, ${price.result.due})`).named("audit"),
        moveFile(file.path, path`archive/${file.name}`).named("archive"),
      ]);
    },
    { parallel: true },
  ),
]);

/** The test replaces the file once it has been loaded. */
export const replaced = beside(
  "replaced",
  sequence("file", [
    dataFlow("load", [source(csv("in/a.csv", { n: t.int() })).to(csv("out.csv"))]),
    moveFile("in/a.csv", "in/a.done").named("archive"),
  ]),
);

export const last = variable("last", t.string(), { initial: "" });
export const asked = dw.execute(sql`select 12345678901234567890.5 as big, date '2024-02-29' as day`, {
  row: { big: t.decimal(30, 1), day: t.date() },
});
export const reading = workflow(
  "reading",
  [asked.named("ask"), dw.execute(sql`select 'z' as name`, { sets: { name: last } }).named("set")],
  { variables: [last] },
);

/** Its row is in its transaction for as long as the test holds the lock. */
export const waiting = beside(
  "waiting",
  dw.execute(sql`insert into audit values ('once', 1); select pg_advisory_xact_lock_shared(1)`).named("insert"),
);

export const loose = beside(
  "loose",
  dw
    .execute(sql`insert into audit select 'once', 1 from pg_advisory_xact_lock_shared(1)`)
    .named("insert")
    .outsideTransaction(),
);

export const faulty = beside(
  "faulty",
  scriptTask("throw", () => {
    throw new RangeError("no good");
  }),
);
export const refused = beside(
  "refused",
  dw.execute(sql`insert into audit values ('a', 1); select 1 / 0`).named("divide"),
);

export const colliding = workflow("colliding", [
  forEach(
    files("in/*/*.csv"),
    (file) => copyFile(file.path, path`out/${file.name}`, { overwrite: true }).named("copy"),
    {
      parallel: true,
    },
  ),
]);

const server = sftp(given("sftp"), { password: env("ERRANDS_PASSWORD"), hostKey: given("hostKey") });
export const sent = server.send("a.txt", "/").named("send");
export const outward = workflow("outward", [
  sent,
  download(text`${given("web")}/b.txt`, "b.txt").named("download"),
  sendMail({ server: smtp(given("smtp")), from: "a@example.com", to: "b@example.com", attachments: "a.txt" }),
]);

export const bulk = sequence("bulk", [dw.bulkInsert("audit", "audit.csv").named("insert")]);

export const seen = [];
export const homely = workflow("homely", [
  scriptTask("closure", () => void seen.push(process.pid)),
  scriptTask("keyed", { using: { key: param("key", t.string(), { sensitive: true, default: "k" }) } }, () => {}),
  sqlite("dw.db").execute(sql`create table one (n)`).named("sqlite"),
  dw.execute(sql`select 1`).named("locked"),
  sequence("together", [dw.execute(sql`select 2`).named("within")]).inTransaction(),
  scriptTask("cleanup", () => {}).after(idle, { on: "completion" }),
  idle,
]);
export const chain = forEach(range(1, 2), () => scriptTask("link", () => {})).named("chain");

export const copying = beside("copying", copyFile("a.txt", given("to")).named("copy"));
export const querying = dataFlow("querying", [source(dw.query(sql`select 1 as n`, { n: t.int() })).to(csv("one.csv"))]);

const one = (database) => source(database.query(sql`select 1 as n`, { n: t.int() })).sort("n");
export const parent = childWorkflow(
  workflow("child", [
    dataFlow("ask", [
      one(postgres(given("url")))
        .rowNumber("place")
        .to(csv("one.csv")),
    ]),
  ]),
  { url: env("ERRANDS_DB") },
);

export const fanning = forEach(range(1, 6), (n) => copyFile("a.txt", path`new/${n}.txt`), { parallel: true });

const brief = (task) => task.timeout("3500ms");
export const queued = workflow("queued", [
  brief(scriptTask("brief", () => {})),
  brief(
    dataFlow("flow", [
      source(csv("a.csv", { n: t.int() }))
        .sort("n")
        .to(csv("b.csv")),
    ]),
  ),
]);
export const endless = runProcess("sleep", ["60"]).timeout(50);

export const blabbing = workflow("blabbing", [runProcess("sh", ["-c", 'echo "$ERRANDS_PASSWORD" >&2; exit 1'])]);

export const tally = variable("tally", t.int(), { initial: 0 });
export const committing = workflow(
  "committing",
  [
    dw.execute(sql`insert into audit values ('once', ${tally}) returning due::int + 1 as next`, {
      sets: { next: tally },
    }),
    scriptTask("closure", () => void seen.length),
  ],
  { variables: [tally] },
);

export default workflow("errands", [
  inbox,
  replaced,
  reading,
  waiting,
  loose,
  faulty,
  refused,
  colliding,
  outward,
  bulk,
  copying,
  querying,
  parent,
  fanning,
  endless,
  blabbing,
  committing,
]);
