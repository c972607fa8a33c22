import { createServer } from "node:http";
import {
  connection,
  csv,
  dataFlow,
  expr,
  files,
  forEach,
  param,
  path,
  postgres,
  recordset,
  rows,
  run,
  source,
  sql,
  sqlite,
  sqlServer,
  t,
  workflow,
} from "rowfuse";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../support/folder.ts";
import { serverWith } from "../support/tds/fixture.ts";
import { IMPORTS, rowfuse, shell } from "./command.ts";

const FILES = {
  "orders.csv": "id,customer,amount\n1,7,10\n2,8,20\n3,7,30\n",
  "people.csv": "key,name\n7,Ada\n9,Cy\n",
};
const ORDERS = { id: t.int(), customer: t.int(), amount: t.int() };
const orders = source(csv("orders.csv", ORDERS));
const peopleFile = csv("people.csv", { key: t.int(), name: t.string() });
const people = source(peopleFile);
const copy = dataFlow("copy", [orders.to(csv("out.csv"))]);

async function eventsOf(task, options = {}) {
  const events = [];
  const { cwd = folderWith(FILES).cwd } = options;
  const error = await run(task, { ...options, cwd, onLineage: (event) => void events.push(event) }).then(
    () => undefined,
    (thrown) => thrown,
  );
  return { events, last: events.at(-1), error, cwd };
}

const outline = (events) => events.map(({ eventType, job }) => `${eventType} ${job.name}`);
const names = (datasets) => datasets.map(({ namespace, name }) => `${namespace} ${name}`);

/** Each column's origins, as `file.column SUBTYPE`. */
function originsIn({ facets }) {
  const shown = ({ name, field, transformations }) =>
    `${name.replace(/^.*\/|\.csv$/g, "")}.${field} ${transformations.map(({ subtype }) => subtype).join("+")}`;
  return Object.fromEntries(
    Object.entries(facets.columnLineage.fields).map(([name, { inputFields }]) => [name, inputFields.map(shown).join()]),
  );
}

async function traced(flow, ...others) {
  const { last, error } = await eventsOf(dataFlow("trace", [flow.to(csv("out.csv")), ...others]));
  expect(error).toBeUndefined();
  return originsIn(last.outputs.find(({ name }) => name.endsWith("out.csv")));
}

async function httpServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ method: request.method, url: request.url, authorization: request.headers.authorization, body });
    answer(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, requests };
}

describe("a data flow", () => {
  it("has a start and an end, as the specification shapes them", async () => {
    const { events, cwd } = await eventsOf(dataFlow("ids", [orders.select("id").to(csv("out.csv"))]));
    const producer = expect.stringMatching(/^pkg:npm\/rowfuse@\d+\.\d+\.\d+/);
    const facet = (version, kind, fields) => ({
      _producer: producer,
      _schemaURL: `https://openlineage.io/spec/facets/${version}/${kind}.json#/$defs/${kind}`,
      ...fields,
    });
    const schema = (...columns) =>
      facet("1-2-0", "SchemaDatasetFacet", { fields: columns.map((name) => ({ name, type: "int" })) });
    const [input, output] = ["orders", "out"].map((name) => ({ namespace: "file", name: `${cwd}/${name}.csv` }));
    const jobType = { processingType: "BATCH", integration: "ROWFUSE", jobType: "DATA_FLOW" };
    const common = {
      eventTime: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
      producer,
      schemaURL: "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
      run: { runId: events[0].run.runId, facets: {} },
      job: { namespace: "rowfuse", name: "ids", facets: { jobType: facet("2-0-4", "JobTypeJobFacet", jobType) } },
      inputs: [{ ...input, facets: { schema: schema("id", "customer", "amount") } }],
    };
    const inputFields = [{ ...input, field: "id", transformations: [{ type: "DIRECT", subtype: "IDENTITY" }] }];
    const facets = {
      schema: schema("id"),
      columnLineage: facet("1-2-0", "ColumnLineageDatasetFacet", { fields: { id: { inputFields } } }),
      lifecycleStateChange: facet("1-0-1", "LifecycleStateChangeDatasetFacet", { lifecycleStateChange: "CREATE" }),
    };
    const outputFacets = { outputStatistics: facet("1-0-2", "OutputStatisticsOutputDatasetFacet", { rowCount: 3 }) };
    expect(events[0].run.runId).toMatch(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    expect(events).toStrictEqual([
      { ...common, eventType: "START", outputs: [{ ...output, facets: { schema: schema("id") } }] },
      { ...common, eventType: "COMPLETE", outputs: [{ ...output, facets, outputFacets }] },
    ]);
  });

  it("overwrites a file that exists, unless it appends", async () => {
    const { cwd } = folderWith({ ...FILES, "a.csv": "", "b.csv": "" });
    const both = dataFlow("both", [orders.to(csv("a.csv")), orders.to(csv("b.csv", { append: true }))]);
    const { last } = await eventsOf(both, { cwd });
    const changes = last.outputs.map(({ facets }) => facets.lifecycleStateChange?.lifecycleStateChange);
    expect(changes).toEqual(["OVERWRITE", undefined]);
  });

  it("says where it failed, with no value and no claim to have written", async () => {
    const { cwd } = folderWith({ "orders.csv": "id,customer,amount\n1,7,10\n2,private,20\n" });
    const { events, last, error } = await eventsOf(copy, { cwd });
    expect(error.message).toContain("private");
    expect(outline(events)).toEqual(["START copy", "FAIL copy"]);
    expect(last.run.facets.errorMessage.message).toBe(
      'invalid_value, step "source orders.csv", file "orders.csv", line 3, column "customer"',
    );
    expect(last.outputs).toEqual(events[0].outputs);
  });

  it("does not name a file that a row named", async () => {
    const flow = people.importColumn("photo", t.bytes(), { path: "name", folder: "." });
    const { events, error } = await eventsOf(dataFlow("photos", [flow.to(csv("out.csv"))]));
    expect(error.message).toContain("Ada");
    expect([events[1].eventType, JSON.stringify(events).includes("Ada")]).toEqual(["FAIL", false]);
  });

  it("has both events when a parameter is missing", async () => {
    const { events, last } = await eventsOf(dataFlow("unset", [orders.to(csv(param("out", t.string())))]));
    expect(outline(events)).toEqual(["START unset", "FAIL unset"]);
    expect(last.run.facets.errorMessage.message).toMatch(/^missing_parameter/);
  });

  it("has no datasets when it is skipped as unchanged", async () => {
    const { cwd, last } = await eventsOf(copy, { ifChanged: true, report: "run.html", samples: 1 });
    expect(last.outputs[0].outputFacets.outputStatistics.rowCount).toBe(3);
    const { events } = await eventsOf(copy, { cwd, ifChanged: true });
    expect(events).toMatchObject(["START", "COMPLETE"].map((eventType) => ({ eventType, inputs: [], outputs: [] })));
  });
});

describe("a workflow", () => {
  it("is the parent of a run for each pass", async () => {
    const { cwd } = folderWith({ "in/a.csv": "n\n1\n", "in/b.csv": "n\nx\n" });
    const loop = forEach(files("in/*.csv"), (file) =>
      dataFlow("load", [source(csv(file.path, { n: t.int() })).to(csv(path`out/${file.name}`))]),
    );
    const { events } = await eventsOf(workflow("nightly", [loop.named("each")]), { cwd });
    const passes = ["START", "COMPLETE", "START", "FAIL"].map((type) => `${type} nightly/each/load`);
    expect(outline(events)).toEqual(["START nightly", ...passes, "FAIL nightly"]);
    const ids = events.map(({ run }) => run.runId);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 1, 3, 3, 0]);
    const parent = { run: { runId: ids[0] }, job: { namespace: "rowfuse", name: "nightly" } };
    for (const { run } of events.slice(1, 5)) expect(run.facets.parent).toMatchObject({ ...parent, root: parent });
    expect(names([...events[1].inputs, ...events[3].inputs])).toEqual([`file ${cwd}/in/a.csv`, `file ${cwd}/in/b.csv`]);
    expect(events[0].job.facets.jobType.jobType).toBe("WORKFLOW");
  });

  it("is aborted with its flow", async () => {
    const controller = new AbortController();
    async function* cancelling() {
      controller.abort();
      yield { n: 1 };
    }
    const flow = dataFlow("load", [source(rows(cancelling, { n: t.int() })).to(csv("out.csv"))]);
    const { events } = await eventsOf(workflow("all", [flow]), { signal: controller.signal });
    expect(outline(events)).toEqual(["START all", "START all/load", "ABORT all/load", "ABORT all"]);
  });

  it("links its flows through a recordset", async () => {
    const kept = recordset(ORDERS);
    const fill = dataFlow("fill", [orders.to(kept).named("keep")]);
    const { events } = await eventsOf(
      workflow("all", [fill, dataFlow("use", [source(kept).to(csv("out.csv"))]).after(fill)]),
    );
    expect(names([...events[2].outputs, ...events[4].inputs])).toEqual(Array(2).fill("inmemory:// all/fill/keep"));
  });
});

describe("column lineage", () => {
  const [id, customer, amount] = Object.keys(ORDERS).map((name) => `orders.${name} IDENTITY`);
  const [key, name] = ["people.key IDENTITY", "people.name IDENTITY"];
  const on = { customer: "key" };

  it("follows renames, callbacks, expressions and conversions", async () => {
    const flow = orders
      .rename({ id: "amount", amount: "id" })
      .derive("sum", t.int(), (row) => row.id + row.customer)
      .derive("twice", t.int(), expr("amount * 2"))
      .derive("constant", t.int(), () => 1)
      .convert("customer", t.string());
    expect(await traced(flow)).toEqual({
      amount: id,
      id: amount,
      customer: "orders.customer TRANSFORMATION",
      sum: "orders.customer TRANSFORMATION,orders.amount TRANSFORMATION",
      twice: "orders.id TRANSFORMATION",
    });
  });

  it("counts a destination's own conversion", async () => {
    const out = csv("out.csv", { code: t.string(), amount: t.int(32), note: t.string().nullable() });
    const { last } = await eventsOf(dataFlow("typed", [orders.drop("customer").to(out, { map: { code: "id" } })]));
    expect(originsIn(last.outputs[0])).toEqual({ code: "orders.id TRANSFORMATION", amount });
  });

  it("follows a lookup into its reference, but not for rows that had no match", async () => {
    const found = orders.lookup(peopleFile, { on, add: { amount: "name" }, replace: true, noMatch: "redirect" });
    expect(await traced(found, found.noMatch.discard())).toEqual({ id, customer, amount: name });
    expect(await traced(found.noMatch, found.discard())).toEqual({ id, customer, amount });
  });

  it.each([
    ["inner", customer],
    ["left", customer],
    ["right", `${customer},${key}`],
    ["full", `${customer},${key}`],
  ])("follows a join of the type %s", async (type, origins) => {
    for (const step of ["join", "mergeJoin"]) {
      const joined = orders[step](people, { type, on, add: { who: "name" } });
      expect(await traced(joined)).toEqual({ id, customer: origins, amount, who: name });
    }
  });

  it("follows each input of a union", async () => {
    const united = orders.unionAll(people, { map: { customer: "key" }, missing: "null" });
    expect(await traced(united)).toEqual({ id, customer: `${customer},${key}`, amount, name });
  });

  it("keeps an aggregation through later steps", async () => {
    const totals = orders
      .aggregate("customer", (group) => ({ total: group.sum("amount"), rows: group.count() }))
      .convert("total", t.string());
    expect(await traced(totals)).toEqual({ customer, total: "orders.amount AGGREGATION" });
  });

  it("follows values through pivot and unpivot", async () => {
    expect(await traced(orders.pivot("id", { amount: { a: 1, b: 2, c: 3 } }))).toEqual({
      customer,
      ...{ a: amount, b: amount, c: amount },
    });
    expect(await traced(orders.unpivot("what", { value: ["id", "amount"] }))).toEqual({
      customer,
      value: `${id},${amount}`,
    });
  });

  it("takes a script's columns from those that it reads", async () => {
    const flow = orders.script({ next: t.int() }, (row) => ({ next: row.id + 1 }));
    expect(await traced(flow)).toEqual({ id, customer, amount, next: "orders.id TRANSFORMATION" });
  });

  it("takes each cleaned column of a fuzzy grouping from its own", async () => {
    const flow = people.convert("key", t.string()).fuzzyGrouping({ on: ["key", "name"] });
    expect((await traced(flow)).name_clean).toBe("people.name TRANSFORMATION");
  });

  it("gives rejects the row as it came in", async () => {
    const changed = orders.derive("amount", t.int(), (row) => row.id, { onError: "redirect" });
    expect(await traced(changed.errors, changed.discard())).toEqual({ id, customer, amount });
    const read = source(peopleFile, { onError: "redirect" });
    expect(await traced(read.errors, read.discard())).toEqual({
      error_raw: "people.key TRANSFORMATION,people.name TRANSFORMATION",
    });
  });

  it("gets through many diamonds, and a long chain", async () => {
    let flow = orders.select("id");
    for (let diamond = 0; diamond < 40; diamond++) {
      const changed = flow.derive("id", t.int(), (row) => row.id + 1);
      flow = flow.unionAll(changed.filter((row) => row.id < 0));
    }
    for (let step = 0; step < 250; step++) flow = flow.rename({ id: "other" }).rename({ other: "id" });
    expect(await traced(flow)).toEqual({ id: "orders.id IDENTITY+TRANSFORMATION" });
  });
});

describe("datasets", () => {
  const secret = (name) => param(name, t.string(), { sensitive: true });

  it("names SQLite's tables and queries, and keeps bound values out of the SQL", async () => {
    const db = sqlite("dw.db");
    const table = db.table("orders", { create: true, mode: "replace" });
    const { cwd, last: loaded } = await eventsOf(dataFlow("load", [orders.to(table)]));
    expect(names(loaded.outputs)).toEqual([`sqlite://${cwd}/dw.db orders`]);
    expect(loaded.outputs[0].facets.lifecycleStateChange.lifecycleStateChange).toBe("OVERWRITE");

    const query = db.query(sql`select id from ${sql.identifier("orders")} where amount < ${987654}`, { id: t.int() });
    const flow = source(query).lookup(db.table("orders", ORDERS), { on: "id", add: "amount", cache: "partial" });
    const { last } = await eventsOf(dataFlow("read", [flow.to(csv("out.csv"))]), { cwd });
    expect(last.job.facets.sql.query).toBe('select id from "orders" where amount < ?');
    expect(last.inputs.map(({ name }) => name)).toEqual([expect.stringMatching(/^query-[\da-f]{12}$/), "orders"]);
    expect(last.inputs[1].facets.schema.fields.map(({ name }) => name)).toEqual(["id", "customer", "amount"]);
    expect(originsIn(last.outputs[0]).amount).toBe("orders.amount IDENTITY");
  });

  it("names SQL Server's tables without the login, and adds up two loads of one", async () => {
    const { url } = await serverWith(["create table orders (id int, customer int, amount int)"]);
    const { port, password, pathname } = new URL(url);
    const sinks = [sqlServer(url).table("orders"), sqlServer(url).table("[dbo].[orders]")].map((to) => orders.to(to));
    const { events, last } = await eventsOf(dataFlow("load", sinks));
    expect(names(last.outputs)).toEqual([`mssql://127.0.0.1:${port} ${pathname.slice(1)}.dbo.orders`]);
    expect(last.outputs[0].outputFacets.outputStatistics.rowCount).toBe(6);
    expect(JSON.stringify(events)).not.toContain(password);
  });

  it("names PostgreSQL's tables, though the server cannot be used", async () => {
    const { host } = await httpServer((response) => response.end());
    const url = `postgres://etl:hunter2@${host}/shop?sslmode=disable`;
    const sinks = [postgres(secret("url")).table("sales.orders"), connection("dw", url).table("[dw].[dbo].[items]")];
    const load = dataFlow(
      "load",
      sinks.map((table) => orders.to(table)),
    );
    const { events, last } = await eventsOf(load, { params: { url } });
    expect(names(last.outputs)).toEqual(["sales.orders", "public.items"].map((to) => `postgres://${host} shop.${to}`));
    expect(last.eventType).toBe("FAIL");
    expect(JSON.stringify(events)).not.toMatch(/hunter2|etl/);
  });

  it("names URLs and patterns, and masks secrets in them", async () => {
    const { host } = await httpServer((response) => response.end("n\n1\n"));
    const { cwd } = folderWith({ "in/a.csv": "n\n1\n", "hidden/b.csv": "n\nx\n" });
    const params = { link: `http://${host}/hidden/c.csv?a=1`, folder: "./hidden" };
    const paths = [
      `http://me:hidden@${host}/a.csv?token=hidden`,
      secret("link"),
      "in/*.csv",
      path`${secret("folder")}/*`,
    ];
    const sinks = paths.map((each) => source(csv(each, { n: t.int() })).discard());
    const { events, last } = await eventsOf(dataFlow("read", sinks), { cwd, params });
    expect(names(last.inputs)).toEqual([
      `http://${host} /a.csv`,
      `http://${host} ***`,
      `file ${cwd}/in/*.csv`,
      `file ${cwd}/***/*`,
    ]);
    expect(last.eventType).toBe("FAIL");
    expect(JSON.stringify(events)).not.toContain("hidden");
  });
});

describe("a listener", () => {
  async function warningsWith(onLineage) {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { cwd, read } = folderWith(FILES);
    await run(copy, { cwd, onLineage });
    expect(read("out.csv")).toBe(FILES["orders.csv"]);
    return warn.mock.calls;
  }

  it("that throws costs only its event, and a warning", async () => {
    const listener = vi.fn().mockRejectedValueOnce(new Error("Down."));
    expect(await warningsWith(listener)).toEqual([
      ["1 lineage event was not delivered. Error: Down.", { type: "RowfuseWarning", code: "lineage_failed" }],
    ]);
    expect(listener).toHaveBeenCalledTimes(2);
  });

  it("that never answers is given up", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const warnings = await warningsWith(() => new Promise(() => setImmediate(() => vi.advanceTimersByTime(5000))));
    expect(warnings[0][0]).toBe("2 lineage events were not delivered. The time ran out.");
  });

  it("must be a function", async () => {
    await expect(run(copy, { onLineage: "events.jsonl" })).rejects.toMatchObject({ code: "invalid_option" });
  });
});

describe("--lineage", () => {
  const program = `${IMPORTS}
    export default dataFlow("copy", [source(rows([{ n: 1 }], { n: t.int() })).to(csv("out.csv"))]);`;

  it("adds to a file", async () => {
    const { cwd, read } = folderWith({ "copy.ts": program, "events.jsonl": '{"eventType":"OTHER"}\n' });
    expect(await rowfuse(cwd, "run copy.ts --lineage events.jsonl")).toMatchObject({ status: 0, stderr: "" });
    const events = read("events.jsonl").trimEnd().split("\n").map(JSON.parse);
    expect(events.map(({ eventType }) => eventType)).toEqual(["OTHER", "START", "COMPLETE"]);
  });

  it("posts to a server, with the key and the namespace", async () => {
    const { host, requests } = await httpServer((response) => response.writeHead(201).end());
    const { cwd } = folderWith({ "copy.ts": program });
    const command = `OPENLINEAGE_API_KEY=k3y OPENLINEAGE_NAMESPACE=etl "$ROWFUSE" run copy.ts --lineage http://${host}`;
    expect(await shell(cwd, command)).toMatchObject({ status: 0, stderr: "" });
    expect(requests.map(({ body, ...request }) => ({ ...request, ...JSON.parse(body) }))).toMatchObject(
      ["START", "COMPLETE"].map((eventType) => ({
        ...{ method: "POST", url: "/api/v1/lineage", authorization: "Bearer k3y" },
        ...{ eventType, job: { namespace: "etl" } },
      })),
    );
  });

  it("warns of a redirect, and does not follow it", async () => {
    const { host, requests } = await httpServer((response) => response.writeHead(307, { location: "/other" }).end());
    const { cwd, read } = folderWith({ "copy.ts": program });
    expect(await rowfuse(cwd, `run copy.ts --lineage 'http://${host}/own?token=1'`)).toMatchObject({
      status: 0,
      stderr: `rowfuse: warning: 2 lineage events were not delivered. Error: http://${host} answered 307.\n`,
    });
    expect([requests.map(({ url }) => url), read("out.csv")]).toEqual([["/own?token=1", "/own?token=1"], "n\n1\n"]);
  });

  it("refuses another kind of URL", async () => {
    const { cwd, list } = folderWith({ "copy.ts": program });
    const { status, stderr } = await rowfuse(cwd, "run copy.ts --lineage kafka://events");
    expect([status, list()]).toEqual([2, ["copy.ts"]]);
    expect(stderr).toContain("--lineage takes a file, or an http or https URL.");
    expect(await rowfuse(cwd, "run copy.ts --lineage copy.ts")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("other than events"),
    });
  });
});
