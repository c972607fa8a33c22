// Keeps the outcome of each of many runs, as a server might.
import { collect, dataFlow, rows, run, source, t, workflow } from "rowfuse";

const bytes = source(rows([{ data: Uint8Array.of(1) }], { data: t.bytes() }));
const succeeding = dataFlow("good", [bytes.sort("data").discard()]);
const failing = dataFlow("bad", [bytes.filter(() => JSON.parse("{")).discard()]);
const KINDS = [
  () => collect(bytes),
  () => run(succeeding),
  () => run(failing),
  () => run(workflow("good", [succeeding]), { checkpoint: false }),
  () => run(workflow("bad", [failing]), { checkpoint: false }),
];

const kept = [];
for (let turn = 0; turn < 300; turn++) kept.push(await KINDS[turn % KINDS.length]().catch((error) => error));
const codes = {};
for (const { code = "done" } of kept) codes[code] = (codes[code] ?? 0) + 1;
console.log(JSON.stringify({ codes, megabytes: process.resourceUsage().maxRSS / 1024 }));
