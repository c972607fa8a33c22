import { csv, dataFlow, expr, source, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { eventsOf, ORDERS, orders, originsIn, people, peopleFile } from "./runs.ts";

async function traced(flow, ...others) {
  const { last, error } = await eventsOf(dataFlow("trace", [flow.to(csv("out.csv")), ...others]));
  expect(error).toBeUndefined();
  return originsIn(last.outputs.find(({ name }) => name.endsWith("out.csv")));
}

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
