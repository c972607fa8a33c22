import { setTimeout as sleep } from "node:timers/promises";
import { collect, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { everyType, failureOf, given, linesOf, outcomeOf, RISING, TYPES } from "./examples.js";

const numbers = (count = 3) =>
  given(
    { n: t.int() },
    Array.from({ length: count }, (_, index) => index + 1),
  );

const failsOnTwo = async ({ n }) => {
  if (n === 2) throw new Error("two");
  return { half: n === 3 ? 1.5 : n, text: "ok" };
};

describe("script", () => {
  it("adds and replaces columns, with using() values", async () => {
    const columns = { price: t.decimal(4, 1), n: t.string(), absent: t.int().nullable() };
    const flow = numbers()
      .using({ rate: 0.25 })
      .script(columns, (row, { rate }) => ({ n: `#${row.n}`, price: row.n * rate }));
    expect((await outcomeOf({ main: flow })).main).toEqual(["n,price,absent", "#1,0.3,", "#2,0.5,", "#3,0.8,"]);
  });

  it("takes and gives every type, and passes the rest along", async () => {
    const { flow, lines } = everyType();
    const columns = TYPES.map((name) => [name, RISING[name][0].nullable()]);
    expect(await linesOf(flow.script(columns, async (row) => row).script({}, () => {}))).toEqual(lines);
  });

  it("keeps the order when later calls finish first, and stays within its concurrency", async () => {
    let [waiting, most] = [0, 0];
    const slowly = async ({ n }) => {
      most = Math.max(most, ++waiting);
      await sleep(n % 3 === 1 ? 4 : 0);
      waiting--;
      return { copy: n };
    };
    const lines = await linesOf(numbers(12).script({ copy: t.int() }, slowly, { concurrency: 3 }));
    expect(lines).toEqual(Array.from({ length: 12 }, (_, index) => `${index + 1},${index + 1}`));
    expect(most).toBe(3);
  });

  it("fails with the first bad row, though a later one fails sooner", async () => {
    const failing = async ({ n }) => {
      await sleep(n === 2 ? 5 : 0);
      if (n > 1) throw new Error(`row ${n}`);
    };
    const error = await failureOf(numbers(4).script({}, failing, { concurrency: 4 }));
    expect(error).toMatchObject({ step: "script", line: 2, value: "n = 2", cause: { message: "row 2" } });
  });

  it("is called for no row after one has failed the run", async () => {
    const seen = [];
    const flow = numbers(50).script({ x: t.int() }, ({ n }) => ({ x: seen.push(n) && n === 2 ? "bad" : n }));
    await failureOf(flow);
    expect(seen.join("")).toBe("12".repeat(5));
  });

  it("redirects or nulls rows that throw or give a wrong value", async () => {
    const columns = { half: t.int(), text: t.string() };
    const rejecting = numbers().script(columns, failsOnTwo, { onError: "redirect" }).named("call");
    const nulls = numbers().script(columns, failsOnTwo, { onError: "null" });
    const outcome = await outcomeOf({ main: rejecting, errors: rejecting.errors, nulls });
    expect(outcome.main.slice(1)).toEqual(["1,1,ok"]);
    expect(outcome.errors.slice(1)).toEqual([
      "2,call,,callback_error,The callback threw Error: two",
      "3,call,half,invalid_value,1.5 is not an integer.",
    ]);
    expect(outcome.nulls.slice(1)).toEqual(["1,1,ok", "2,,", "3,,ok"]);
    expect(outcome.counts.call).toEqual({ in: 3, out: 1, rejected: 2 });
  });

  it.each([
    ["a number", () => 5, "5 is not an object of the new columns."],
    ["a list", () => [{ x: 1 }], "A value of type Array is not an object of the new columns."],
    [
      "a generator",
      function* () {
        yield { x: 1 };
      },
      "A value of type Generator is not an object of the new columns.",
    ],
    ["a Map", () => new Map([["x", 1]]), "A value of type Map is not an object of the new columns."],
  ])("refuses %s as its result, rather than give nulls", async (_, callback, reason) => {
    await expect(collect(numbers().script({ x: t.int().nullable() }, callback))).rejects.toMatchObject({ reason });
  });
});
