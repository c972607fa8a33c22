// usage: node step.js list|write|run|check [CASE]. Each step is a process of its own, so that only the run is measured.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dataFlow, run } from "rowfuse";
import { cases } from "./cases.js";

const [step, name] = process.argv.slice(2);
const { inputs, flows, outputs } = cases[name] ?? {};

async function hashOf(pieces) {
  const hash = createHash("sha1");
  for await (const piece of pieces) hash.update(piece);
  return hash.digest("hex");
}

const steps = {
  list() {
    const entries = Object.entries(cases).map(([title, one]) => [title, Object.keys(one.inputs)]);
    console.log(JSON.stringify(Object.fromEntries(entries)));
  },
  async write() {
    for (const [file, text] of Object.entries(inputs)) if (!existsSync(file)) await writeFile(file, text());
  },
  async run() {
    for (const destinations of flows()) await run(dataFlow("extreme", destinations), { fsync: false });
  },
  async check() {
    for (const [file, text] of Object.entries(outputs)) {
      const written = await hashOf(createReadStream(file, { highWaterMark: 2 ** 20 }));
      if (written !== (await hashOf(text()))) throw new Error(`${file} is wrong, in ${process.cwd()}.`);
    }
  },
};
await steps[step]();
