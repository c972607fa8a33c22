import { cache, csv, dataFlow, excel, explain, jsonLines, parquet, raw, run, source, sqlite, t } from "rowfuse";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const TYPES = [t.int(), t.string().nullable(), t.decimal(8, 2), t.date()];
const textOf = (column, row) =>
  [`${row + column}`, row % 2 ? "" : `t${column}`, `${column}.25`, "2024-02-29"][column % 4];

function table(width, rowCount = 20) {
  const names = upTo(width).map((column) => `c${column}`);
  const lines = upTo(rowCount).map((row) => names.map((_, column) => textOf(column, row)));
  const columns = Object.fromEntries(names.map((name, at) => [name, TYPES[at % 4]]));
  return { names, lines, columns, flow: source(csv("in.csv", columns)) };
}

/** Each shape gives its input, a flow, and the lines that it should write. */
const SHAPES = {
  columns: [
    1000,
    (width) => {
      const { names, lines, flow } = table(width);
      // Reversed, no two fields can be copied together; the second sort also makes them pass through batches.
      const reversed = flow
        .sort("c0")
        .select(...names.toReversed())
        .sort({ column: "c0", direction: "desc" });
      return { names, lines, flow: reversed, expected: lines.toReversed().map((line) => line.toReversed()) };
    },
  ],
  steps: [
    500,
    (count) => {
      const { names, lines, flow } = table(4);
      const chain = upTo(count / 2).reduce(
        (before, n) =>
          before
            .using({ n })
            .derive(`d${n}`, t.int(), (row, { n }) => row.c0 + n)
            .filter((row) => row.c0 !== 3),
        flow,
      );
      const expected = lines
        .filter(([c0]) => c0 !== "3")
        .map((line) => [...line, ...upTo(count / 2).map((n) => +line[0] + n)]);
      return { names, lines, flow: chain, expected };
    },
  ],
  "splits and rejoins": [
    20,
    (count) => {
      const { names, lines, flow } = table(100);
      const rejoined = upTo(count).reduce((before) => {
        const { even, otherwise } = before.conditionalSplit({ even: (row) => row.c0 % 2 === 0 });
        return even
          .derive("c0", t.int(), (row) => row.c0 / 2)
          .unionAll(otherwise.derive("c0", t.int(), (row) => 3 * row.c0 + 1));
      }, flow);
      const collatz = (start) => upTo(count).reduce((n) => (n % 2 === 0 ? n / 2 : 3 * n + 1), start);
      return { names, lines, flow: rejoined, expected: lines.map(([c0, ...rest]) => [collatz(+c0), ...rest]) };
    },
  ],
};

describe.each(Object.entries(SHAPES))("many %s", (_, [size, shapeOf]) => {
  const taskOf = ({ flow }) => dataFlow("large", [flow.to(csv("out.csv", { header: false }))]);
  const codeOf = async (count) =>
    (await explain(taskOf(shapeOf(count)), { code: true })).split("// ---- Segment").slice(1).join("");

  test("make code that grows linearly, in functions that V8 will optimise", async () => {
    const [half, whole] = [await codeOf(size / 2), await codeOf(size)];
    expect(whole.length / half.length).toBeLessThan(2.15);
    const longest = Math.max(
      ...whole.match(/^(const .* => \{|return function.*)\n( .*\n)*/gm).map((text) => text.length),
    );
    expect(longest).toBeLessThan(20_000);
  });

  test.each([true, false])("give the right rows (optimize: %s)", async (optimize) => {
    const shape = shapeOf(size);
    const { cwd, read } = folderWith({ "in.csv": `${[shape.names, ...shape.lines].join("\n")}\n` });
    await run(taskOf(shape), { cwd, optimize, fsync: false });
    expect(read("out.csv")).toBe(`${shape.expected.join("\n")}\n`);
  });
});

test.each([
  ["JSON Lines", (columns) => jsonLines("wide.jsonl", columns)],
  ["Excel", (columns) => excel("wide.xlsx", columns)],
  ["Parquet", (columns) => parquet("wide.parquet", columns)],
  ["a raw file", (columns) => raw("wide.raw", columns)],
  ["a cache", (columns) => cache(columns, { on: "c0", file: "wide.cache" })],
  ["SQLite", (columns) => sqlite("wide.db").table("wide", columns, { create: true })],
])("1,000 columns come back from %s as they went in", async (_, endpointOf) => {
  const { names, lines, columns, flow } = table(1000, 2);
  const text = `${[names, ...lines].join("\n")}\n`;
  const { cwd, read } = folderWith({ "in.csv": text });
  await run(dataFlow("write", [flow.to(endpointOf(columns))]), { cwd, fsync: false });
  await run(dataFlow("read", [source(endpointOf(columns)).to(csv("out.csv"))]), { cwd, fsync: false });
  expect(read("out.csv")).toBe(text);
});
