import { connection, csv, dataFlow, param, path, postgres, source, sql, sqlite, sqlServer, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/folder.ts";
import { serverWith } from "../../support/tds/fixture.ts";
import { eventsOf, httpServer, names, ORDERS, orders, originsIn } from "./runs.ts";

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
