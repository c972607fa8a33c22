import { csv, dataFlow, files, forEach, param, path, recordset, rows, source, t, workflow } from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/folder.ts";
import { copy, eventsOf, FILES, names, ORDERS, orders, outline, people } from "./runs.ts";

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
