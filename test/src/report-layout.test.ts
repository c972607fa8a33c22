import { explain, scriptTask, sequence } from "rowfuse";
import { expect, test } from "vitest";

test("a chain too long for the layout library's stack is still drawn, in order", async () => {
  const tasks = Array.from({ length: 4000 }, (_, index) => scriptTask(`task ${index}`, () => {}));
  const page = await explain(sequence("long", tasks), { format: "html" });
  const tops = Array.from(page.matchAll(/translate\(\S+ (\S+)\)"[^>]+aria-label="task /g), ([, top]) => Number(top));
  expect(new Set(tops).size).toBe(4000);
  expect(tops).toEqual(tops.toSorted((a, b) => a - b));
});
