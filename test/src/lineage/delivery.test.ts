import { run } from "rowfuse";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../support/folder.ts";
import { IMPORTS, rowfuse, shell } from "../command.ts";
import { copy, FILES, httpServer } from "./runs.ts";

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
