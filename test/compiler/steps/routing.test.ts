import { collect, csv, dataFlow, fixedWidth, rows, run, source, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { sqliteWith } from "../../databases/sqlite-file.js";
import { rowsOf } from "../../support/modes.js";
import { everyType, failureOf, given, linesOf, outcomeOf } from "./examples.js";

const notes = () => given({ id: t.int(), note: t.string().nullable() }, ["1,a", "2,", '3,""', "4,bb"]);

describe("filter", () => {
  it("counts the rows it keeps, leaves out and rejects", async () => {
    const flow = notes().filter((row) => row.note.length > 0, { onError: "redirect" });
    const { main, errors, counts } = await outcomeOf({ main: flow, errors: flow.errors.drop("error_message") });
    expect(main).toEqual(["id,note", "1,a", "4,bb"]);
    expect(errors.slice(1)).toEqual(["2,,filter,,callback_error"]);
    expect(counts.filter).toEqual({ in: 4, out: 2, filtered: 1, rejected: 1 });
  });

  it("wants true or false", async () => {
    expect(await failureOf(notes().filter((row) => row.note))).toMatchObject({
      reason: '"a" is not true or false.',
      line: 1,
    });
    await expect(collect(notes().filter(() => undefined))).rejects.toMatchObject({
      reason: "The condition is undefined.",
    });
  });
});

describe("notNull", () => {
  it("leaves out nulls but not empty text", async () => {
    const flow = notes().notNull("note", "id");
    const { main, counts } = await outcomeOf({ main: flow.derive("size", t.int(), (row) => row.note.length) });
    expect(main).toEqual(["id,note,size", "1,a,1", '3,"",0', "4,bb,2"]);
    expect(counts.notNull).toEqual({ in: 4, out: 3, filtered: 1 });
  });

  it("narrows every type", async () => {
    const { flow, lines } = everyType();
    expect(await linesOf(flow.notNull("string", "wide", "offset", "float").sort("wide"))).toEqual(lines.slice(0, 3));
  });
});

describe("select, drop and rename", () => {
  it("pick, reorder and swap columns", async () => {
    const read = given({ a: t.int(), b: t.string(), c: t.date() }, ["1,x,2024-01-01"]);
    const outcome = await outcomeOf({
      picked: read.select("c", "a"),
      dropped: read.drop("b"),
      swapped: read.rename({ a: "b", b: "a" }).derive("d", t.string(), (row) => row.a + row.b),
      reused: read.drop("a").rename({ c: "a" }).sort("a").select("a", "b"),
    });
    expect(outcome).toMatchObject({
      picked: ["c,a", "2024-01-01,1"],
      dropped: ["a,c", "1,2024-01-01"],
      swapped: ["b,a,c,d", "1,x,2024-01-01,x1"],
      reused: ["a,b", "2024-01-01,x"],
    });
  });
});

describe("conditionalSplit", () => {
  it("sends a row to the first true case only, and tries no later one", async () => {
    const split = notes().conditionalSplit({ none: (row) => row.note === null, short: (row) => row.note.length < 2 });
    const outcome = await outcomeOf({ none: split.none, short: split.short, rest: split.otherwise });
    expect(outcome).toMatchObject({
      none: ["id,note", "2,"],
      short: ["id,note", "1,a", '3,""'],
      rest: ["id,note", "4,bb"],
    });
    expect(outcome.counts.conditionalSplit).toEqual({ in: 4, out: 4 });
  });

  it("takes a list of cases and a name, and rejects a row whose case throws", async () => {
    const cases = [
      ["2", (row) => row.note.length === 2],
      ["1", (row) => row.id < 3],
    ];
    const split = notes().conditionalSplit(cases, { onError: "redirect", name: "by size" });
    const flows = {
      two: split[2],
      one: split[1],
      rest: split.otherwise,
      errors: split.errors.select("id", "error_step"),
    };
    const { two, one, rest, errors, counts } = await outcomeOf(flows);
    expect([two, one, rest, errors].map((lines) => lines.slice(1))).toEqual([
      ["4,bb"],
      ["1,a"],
      ['3,""'],
      ["2,by size"],
    ]);
    expect(counts["by size"]).toEqual({ in: 4, out: 3, rejected: 1 });
  });

  it("reports each output's rows", async () => {
    const { odd, otherwise } = notes().conditionalSplit({ odd: (row) => row.id === 1 });
    const { steps } = await run(dataFlow("split", [odd.discard(), otherwise.discard()]));
    expect(steps[1].outputs).toEqual({ odd: 1, otherwise: 3 });
  });
});

describe("unionAll", () => {
  it("keeps the original order after a split", async () => {
    const { even, otherwise } = notes().conditionalSplit({ even: (row) => row.id % 2 === 0 });
    const { main, counts } = await outcomeOf({
      main: even.derive("note", t.string(), () => "even").unionAll(otherwise),
    });
    expect(main.slice(1)).toEqual(["1,a", "2,even", '3,""', "4,even"]);
    expect(counts.unionAll).toEqual({ in: 4, out: 4 });
  });

  it("gives a row that arrives twice in the order of the inputs", async () => {
    const read = given({ n: t.int() }, ["1", "2"]);
    const negated = read.derive("n", t.int(), (row) => -row.n);
    expect(await linesOf(negated.unionAll(read, read))).toEqual(["-1", "1", "1", "-2", "2", "2"]);
  });

  it("takes sources one after another, matches columns by name and widens their types", async () => {
    const first = given({ n: t.int(8), s: t.string(1), d: t.decimal(3, 1) }, ["-128,a,1.5"]);
    const second = given({ d: t.decimal(30, 1), s: t.string().nullable(), n: t.int(32, { unsigned: true }) }, [
      "12345678901234567890.5,,4294967295",
    ]);
    const third = source(rows([{ n: 1, s: "long", d: "-0.1" }], { n: t.int(16), s: t.string(4), d: t.decimal(9, 1) }));
    const all = first.unionAll(second, third);
    const { main, sorted } = await outcomeOf({ main: all, sorted: all.sort("d").select("d") });
    expect(main).toEqual(["n,s,d", "-128,a,1.5", "4294967295,,12345678901234567890.5", "1,long,-0.1"]);
    expect(sorted).toEqual(["d", "-0.1", "1.5", "12345678901234567890.5"]);
  });

  it("widens a decimal between rejoined branches", async () => {
    const split = given({ d: t.decimal(3, 1) }, ["1.5", "-2.5", "3.5"]).conditionalSplit({ low: (row) => row.d.lt(0) });
    const all = split.otherwise.unionAll(split.low.derive("d", t.decimal(30, 1), (row) => row.d.times(10n ** 20n)));
    const { main, total } = await outcomeOf({
      main: all,
      total: all.aggregate([], (group) => ({ d: group.sum("d") })),
    });
    expect(main.slice(1)).toEqual(["1.5", "-250000000000000000000.0", "3.5"]);
    expect(total[1]).toBe("-249999999999999999995.0");
  });

  it("carries every type, also from a blocking step", async () => {
    const { flow, lines } = everyType();
    const flipped = flow.sort({ column: "rank", direction: "desc" });
    expect(await linesOf(flow.unionAll(flipped))).toEqual([...lines, lines[2], lines[1], lines[0], lines[3]]);
  });
});

describe("unionAll, which gives one source after another,", () => {
  const COLUMNS = { id: t.int(), name: t.string() };
  const input = source(
    rows(
      [10, 11].map((id) => ({ id, name: "a" })),
      COLUMNS,
    ),
  );
  const REDIRECT = { onError: "redirect" };

  it.each(
    Object.entries({
      fuzzyGrouping: () => input.fuzzyGrouping({ on: "name" }),
      slowlyChangingDimension: () => input.slowlyChangingDimension(rows([], COLUMNS), { key: "id", type1: "name" }).new,
      "a table's rejects": (db) => input.to(db.table("small"), REDIRECT).errors,
      "a file's rejects": () =>
        input.to(fixedWidth("out.txt", COLUMNS, { widths: { id: 1, name: 1 } }), REDIRECT).errors,
    }),
  )("takes %s for one", async (_, build) => {
    const { cwd, db } = sqliteWith("create table small (id integer check (id < 10), name text)");
    const united = input.select("id").unionAll(build(db).select("id"));
    expect((await collect(united, { cwd })).map(({ id }) => id)).toEqual([10, 11, 10, 11]);
  });
});

describe("a flow used twice", () => {
  it("is read and computed once", async () => {
    const seen = [];
    const flow = notes().filter((row) => seen.push(row.id) > 0);
    const { a, b, counts } = await outcomeOf({ a: flow.select("id"), b: flow.notNull("note").select("note") });
    expect([a, b]).toEqual([
      ["id", "1", "2", "3", "4"],
      ["note", "a", '""', "bb"],
    ]);
    expect(counts.read).toEqual({ in: 4, out: 4 });
    expect(seen.join("")).toBe("1234".repeat(5));
  });

  it("gives each row to neighbouring closures in turn", async () => {
    let last = 0;
    const flow = notes()
      .filter((row) => {
        last = row.id;
        return true;
      })
      .derive("double", t.int(), (row) => row.id * 2)
      .derive("last", t.int(), () => last);
    expect((await rowsOf(flow)).map((row) => row.last)).toEqual([1, 2, 3, 4]);
  });
});

describe("step names", () => {
  const namesOf = async (...sinks) => (await run(dataFlow("names", sinks))).steps.map(({ name }) => name);

  it("are given by named(), wherever the flow is then used", async () => {
    const flow = notes().filter(() => true, { onError: "redirect" });
    const sinks = [flow.errors.discard(), flow.named("all").using({ a: 1 }).to(csv("/dev/null")).named("write")];
    expect(await namesOf(...sinks)).toEqual(["read", "all", "discard", "write"]);
  });

  it("are never the same twice, and a default does not take a given one", async () => {
    const flow = notes().select("id").select("id").select("id").named("select #2").drop().named("select");
    expect(await namesOf(flow.discard())).toEqual(["read", "select #3", "select #4", "select #2", "select", "discard"]);
  });
});
