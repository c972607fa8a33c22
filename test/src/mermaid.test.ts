import { csv, dataFlow, explain, rows, scriptTask, source, t, workflow } from "rowfuse";
import { expect, test } from "vitest";
import { nightly } from "../support/nightly.ts";
import { ODD_NAMES, oddFlow } from "../support/odd-names.ts";
import { ROOT, rowfuse } from "./command.ts";

const RED = "stroke:#d1242f";

/** A chart's links as "from arrow|label| to", with boxes named by the first lines of their labels. */
function linksOf(chart, style = undefined) {
  const names = new Map(Array.from(chart.matchAll(/(\w+)[[(]+"(.*?)(?:<br>| ·|")/g), ([, id, name]) => [id, name]));
  const links = Array.from(
    chart.matchAll(/^ {2}(\w+) (-\.?->.*) (\w+)$/gm),
    ([, from, arrow, to]) => `${names.get(from)} ${arrow} ${names.get(to)}`,
  );
  if (style === undefined) return links;
  return chart
    .match(new RegExp(`linkStyle (\\S+) ${style}`))[1]
    .split(",")
    .map((index) => links[index]);
}

test("a data flow has its segments as subgraphs, with branches, references and blocking steps", async () => {
  const { stdout: chart, status } = await rowfuse(ROOT, "explain examples/orders/pipeline.ts --mermaid");
  expect(status).toBe(0);
  expect(chart).toMatch(/^flowchart TB\n/);
  expect(chart).toMatch(/subgraph g3\["Segment 3"\]\n.*\n +s\d+\(\["to sales_by_category"\]\)\n +end/);
  expect(chart).toContain('[["aggregate<br>blocking"]]');
  expect(chart).toContain('[["find product<br>partly blocking · full cache"]]');
  expect(linksOf(chart)).toContain('table for find product -.->|"reference"| find product');
  expect(linksOf(chart)).toContain('find product -->|"noMatch"| to out/unknown-products.csv');
});

test("an error path is red until it rejoins other rows", async () => {
  const read = source(rows([], { n: t.int() })).derive("m", t.int(), (row) => row.n, { onError: "redirect" });
  const mended = read.errors.select("n").named("mend");
  const all = read.select("n").named("keep").unionAll(mended).named("all");
  const chart = await explain(dataFlow("flow", [all.to(csv("all.csv"))]), { format: "mermaid" });
  expect(linksOf(chart, RED)).toEqual(['derive m -->|"errors"| mend', "mend --> all"]);
});

test("a link says if it also holds for a task that was skipped", async () => {
  const first = scriptTask("first", () => {});
  const second = scriptTask("second", () => {}).after(first, { orSkipped: true });
  const job = workflow("job", [first, second]);
  expect(linksOf(await explain(job, { format: "mermaid" }))).toEqual(['first -->|"success or skipped"| second']);
  expect(await explain(job, { format: "json" })).toMatch(/"on": ?"success",\s*"orSkipped": ?true/);
});

test("a workflow has its containers and data flows as subgraphs, and says what each link waits for", async () => {
  const chart = await explain(nightly(), { format: "mermaid" });
  expect(chart.match(/^ *subgraph .*/gm).map((line) => line.replace(/subgraph \w+/, ""))).toEqual([
    '  ["nightly · workflow"]',
    '    ["load · dataFlow"]',
    '      ["Segment 1"]',
    '    ["tidy · sequence"]',
  ]);
  expect(linksOf(chart, RED)).toEqual(['load -->|"failure"| alert']);
  expect(linksOf(chart)).toEqual(
    expect.arrayContaining([
      'extract -->|"completion"| load',
      expect.stringMatching(/^load -->\|"success and .*loaded.* #62; 0"\| publish$/),
      expect.stringMatching(/^load -\.->\|"on error"\| .*log$/),
      "publish -.-> tidy",
      "alert -.-> tidy",
      "archive --> vacuum",
    ]),
  );
});

test("names cannot become Mermaid, HTML or Markdown", async () => {
  const chart = await explain(oddFlow(), { format: "mermaid" });
  const labels = Array.from(chart.matchAll(/"(.*)"/g), ([, label]) => label);
  for (const label of labels) {
    expect(label.replace(/#\d+;/g, "\0")).not.toMatch(/["<>&`*[\]()$:;#%\\|\u202e]|\b_|_\b|direction LR|www\./);
  }
  const decoded = labels.map((label) => label.replace(/#(\d+);/g, (_, point) => String.fromCodePoint(point)));
  const shownWhole = ODD_NAMES.filter((name) => name.length < 100);
  expect(decoded).toEqual(
    expect.arrayContaining(shownWhole.map((name) => name.replace("\n", "\\n").replace("\u202e", "\\u202e"))),
  );
  expect(decoded).toContainEqual(expect.stringMatching(/^W{10,40}…W{10,40}$/));
});
