import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { dataFlow, explain, expr, rows, run, source, t } from "rowfuse";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT, rowfuse } from "../src/command.ts";
import { folderWith } from "../support/folder.ts";
import { nightly } from "../support/nightly.ts";
import { ODD_NAMES, oddFlow } from "../support/odd-names.ts";
import { oraclePipeline } from "../support/oracle/pipeline.ts";
import { faintTextsOf, launchChromium, layoutFlawsOf, load } from "./browser.ts";

const LAYOUT_SEEDS = Array.from({ length: Number(process.env.LAYOUT_SEEDS ?? 2) }, (_, index) => index + 1);

let browser: Browser;
let page: Page;
beforeAll(async () => {
  browser = await launchChromium();
  page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
}, 120_000);
afterAll(() => browser?.close(), 120_000);

const ordersReports = new Map();

/** The example is run once for each set of flags. */
async function ordersReport(flags = "") {
  if (ordersReports.has(flags)) return ordersReports.get(flags);
  const paths = ["pipeline.ts", "orders.csv", "products.csv"].map((name) => `examples/orders/${name}`);
  const { cwd, read } = folderWith(Object.fromEntries(paths.map((path) => [path, readFileSync(join(ROOT, path))])));
  expect(await rowfuse(cwd, `run ${paths[0]} --report report.html ${flags}`)).toMatchObject({ status: 0 });
  return ordersReports.set(flags, read("report.html")).get(flags);
}

async function reportOf(task, options = {}) {
  const { cwd, read } = folderWith();
  await run(task, { cwd, report: "report.html", ...options }).catch(() => {});
  return read("report.html");
}

const planOf = (task, options = {}) => explain(task, { format: "html", ...options });
const range = (length) => Array.from({ length }, (_, index) => index);
const numbers = (count = 1) =>
  source(rows([], Object.fromEntries(range(count).map((index) => [`c${index}`, t.int()]))));

const card = (name) => page.locator(".card").filter({ has: page.locator(`.name:text-is("${name}")`) });
const namesOf = (selector) => page.locator(`${selector} .name`).allTextContents();
const details = () => page.getByRole("complementary", { name: "Details" });
const styleOf = (locator) => locator.evaluate((element) => ({ ...getComputedStyle(element) }));

/** Presses keys, and gives the name of what has the focus then. */
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  return page.evaluate(() => document.activeElement.getAttribute("aria-label")?.split(" · ")[0]);
}

test("a run's graph has segments, counts, error paths, blocking steps and caches", async () => {
  await load(page, await ordersReport());
  expect(await page.locator(".heading").allTextContents()).toEqual(
    [1, 2, 3].map((number) => expect.stringMatching(new RegExp(`^Segment ${number}.+ m?s · .+B$`))),
  );
  expect(await page.locator(".arrow-label").allTextContents()).toEqual(
    expect.arrayContaining(["9 rows", "noMatch · 1 row", "errors · 3 rows"]),
  );
  expect(await namesOf(".graph .card.error")).toEqual(["to out/rejects.csv"]);
  expect(await styleOf(page.locator(".graph .arrow.error .line"))).toMatchObject({
    stroke: "rgb(189, 28, 43)",
    strokeDasharray: "6px, 3px",
  });
  expect(await namesOf(".graph .card:has(.bar.whole)")).toEqual(["table for find product", "aggregate"]);
  expect(await card("find product").getAttribute("aria-label")).toContain("full cache · partly blocking");
  expect(await layoutFlawsOf(page)).toEqual([]);
});

test("a step's details have its line, cache, columns, lineage and code", async () => {
  await load(page, await ordersReport());
  await card("find product").click();
  expect(await details().innerText()).toMatch(/Why full cache\s+.*only a database/);

  await card("aggregate").click();
  expect(await details().innerText()).toMatch(/rows in\s+8\s.*pipeline\.ts:\d+\s+const sales = priced\.aggregate/s);
  await details().getByRole("button", { name: "revenue" }).click();
  expect(await details().locator(".lineage li").allInnerTexts()).toEqual([
    "revenue aggregated from total at aggregate",
    "total computed from quantity, price at derive total",
    "quantity starts at read orders",
    "price starts at read products",
  ]);
  const traced = [
    "read products",
    "read orders",
    "table for find product",
    "find product",
    "derive total",
    "aggregate",
  ];
  expect(await namesOf(".card.traced")).toEqual(traced);
  expect(await page.locator(".arrow.traced").count()).toBe(5);

  await details().getByText("Generated code").click();
  expect(await details().locator("pre").textContent()).toContain("row.price.times(row.quantity)");
});

test("columns that nothing uses are marked as pruned", async () => {
  await load(page, await planOf(dataFlow("flow", [numbers(2).sort("c1").discard()])));
  await card("source").click();
  expect(await details().locator(".columns li").allTextContents()).toEqual(["c0prunedt.int()", "c1t.int()"]);
});

test("rows and rejected values are in the file only when asked for", async () => {
  expect(await ordersReport()).not.toContain("Harbour Cafe");
  expect(await reportOf(nightly())).not.toContain("= 987654");
  expect(await reportOf(nightly(), { samples: 1 })).toContain("= 987654");

  await load(page, await ordersReport("--samples 2"));
  await card("read orders").click();
  const [good, rejected] = await details().getByRole("table").allInnerTexts();
  expect(good).toContain("Harbour Cafe");
  expect(rejected).toContain("error_raw");
});

test("the keyboard follows arrows, opens and closes details, searches and zooms", async () => {
  await load(page, await ordersReport());
  await page.getByRole("button", { name: "Fit" }).focus();
  expect(await press("Tab")).toBe("Segment 1");
  expect(await press("Tab")).toBe("read products");
  expect((await styleOf(card("read products").locator(".ring"))).stroke).not.toBe("none");
  expect(await press("Tab")).toBe("to products");
  expect(await press("ArrowUp")).toBe("read products");

  expect(await press("/")).toBe("Search by name or column");
  await page.keyboard.type("large");
  expect(await page.locator("#outline [data-item]:visible").allTextContents()).toEqual([
    "large",
    "to out/large-orders.csv",
  ]);
  expect(await press("Enter")).toBe("large");
  expect(await press("ArrowDown")).toBe("to out/large-orders.csv");
  expect(await press("ArrowUp", "ArrowUp", "ArrowUp")).toBe("find product");
  expect(await press("Enter")).toBe("Details");
  expect(await details().getByRole("heading", { level: 2 }).textContent()).toBe("find product");
  expect(await press("Escape")).toBe("find product");
  expect(await details().count()).toBe(0);
  await press("Escape");
  expect(await page.locator("#outline [data-item]:visible").count()).toBe(14);

  const heightAfter = (key) => press(key).then(async () => (await card("large").boundingBox()).height);
  const full = await heightAfter("0");
  expect(await heightAfter("+")).toBeCloseTo(full * 1.25, 0);
  expect(await heightAfter("-")).toBeCloseTo(full, 0);
});

test("a failed workflow shows its links and outcomes, and leads to the step that failed", async () => {
  await load(page, await reportOf(nightly()));
  const failure = page.getByRole("region", { name: "Failure" });
  expect(await failure.innerText()).toMatch(/division_by_zero.*nightly\/load.*step ratio.*row 3/);
  expect(await page.locator("#workflow .arrow-label").allTextContents()).toEqual([
    "completion",
    "on error",
    expect.stringMatching(/^success and .*loaded.* > 0$/),
    "failure",
  ]);
  expect(await page.locator(".graph .arrow.alternative").count()).toBe(2);
  expect(await namesOf("#workflow .card.failed")).toEqual(["nightly", "load"]);
  expect(await namesOf(".card:has(.badge.skipped)")).toEqual(["publish"]);
  expect(await layoutFlawsOf(page)).toEqual([]);

  await card("load").click();
  await page.getByRole("button", { name: "Open the data flow" }).click();
  expect(await namesOf(".card.failed:visible")).toEqual(["ratio"]);
  await page.getByRole("button", { name: "‹ Workflow" }).click();
  expect(await card("ratio").isVisible()).toBe(false);
  await failure.getByRole("button", { name: "Show where" }).click();
  expect(await namesOf(".card.selected:visible")).toEqual(["ratio"]);
});

test.each([
  ["a data flow", () => ordersReport("--samples 2"), "read orders"],
  ["a failed workflow", () => reportOf(nightly(), { samples: 1 }), "load"],
])("%s has enough contrast in the system's theme and in the other", async (_, report, step) => {
  await load(page, await report());
  await card(step).click();
  const ground = async () => (await styleOf(page.locator("body"))).backgroundColor;
  await page.emulateMedia({ colorScheme: "dark" });
  expect([await ground(), await faintTextsOf(page)]).toEqual(["rgb(21, 26, 34)", []]);
  await page.getByRole("button", { name: "Dark theme", pressed: true }).click();
  expect([await ground(), await faintTextsOf(page)]).toEqual(["rgb(255, 255, 255)", []]);
});

test("odd names and values stay text, and keep to their boxes", async () => {
  await load(page, await reportOf(oddFlow(), { samples: 1 }));
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe(ODD_NAMES[0]);
  const titles = [];
  await page.locator(".graph .card").first().focus();
  for (const _ of ODD_NAMES) {
    await press("ArrowDown", "Enter");
    titles.push(await details().locator("h2").textContent());
    await press("Escape");
  }
  expect(titles).toEqual(ODD_NAMES);
  await press("Enter");
  expect(await page.locator(".sample td").first().textContent()).toBe(ODD_NAMES[0]);
  expect(await page.locator("img, script").count()).toBe(2);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(1440);
  expect(await layoutFlawsOf(page)).toEqual([]);
});

test("the page's policy lets no other script run", async () => {
  const html = (await ordersReport()).replace("</body>", "<script>document.title = 'ran'</script></body>");
  await load(page, html, { logs: [expect.stringContaining("Content Security Policy")] });
  expect(await page.title()).toBe("orders · rowfuse");
});

const checked = (flow, index) => flow.filter(expr("c0 > 0"), { onError: "redirect" }).named(`step ${index}`);
const chainOf = (length, start) => range(length).reduce((flow, index) => flow.rowCount().named(`step ${index}`), start);

const LARGE_FLOWS = {
  "a chain over 200 columns": () => [chainOf(200, numbers(200)).discard()],
  "a wide split": () => {
    const read = numbers();
    return range(200).map((index) => read.rowCount().named(`step ${index}`).discard());
  },
  "a chain whose rejects all meet": () => {
    const steps = [checked(numbers(), 0)];
    for (const index of range(199)) steps.push(checked(steps[index], index + 1));
    const [first, ...others] = steps.map(({ errors }) => errors);
    return [steps[199].discard(), first.unionAll(...others).discard()];
  },
  "a chain of lookups": () => {
    const lookUp = (flow, index) =>
      flow.lookup(numbers(), { on: "c0", add: { [`x${index}`]: "c0" } }).named(`step ${index + 134}`);
    return [range(66).reduce(lookUp, numbers()).discard()];
  },
};

test.each(Object.keys(LARGE_FLOWS))("%s is legible at 200 steps", async (shape) => {
  const html = await planOf(dataFlow("large", LARGE_FLOWS[shape]()));
  expect(html.length).toBeLessThan(1_000_000);
  await load(page, html);
  expect(await layoutFlawsOf(page)).toEqual([]);
  const canvas = page.locator(".canvas");
  expect(await canvas.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);

  await page.getByRole("searchbox").fill("step 199");
  expect(await press("Enter")).toBe("step 199");
  const [name, frame] = [await card("step 199").locator(".name").boundingBox(), await canvas.boundingBox()];
  expect(name.height).toBeGreaterThan(11);
  expect(name.y).toBeGreaterThan(frame.y);
  expect(name.y).toBeLessThan(frame.y + frame.height);
});

test.each(LAYOUT_SEEDS)("nothing overlaps in random pipeline %i", async (seed) => {
  const { task } = await oraclePipeline(seed);
  await load(page, await planOf(task, { optimize: seed % 2 === 1 }));
  expect(await layoutFlawsOf(page)).toEqual([]);
});
