// Ends runs in every way. It prints nothing: what they left behind goes in result.json.
import { getEventListeners } from "node:events";
import { existsSync, readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { csv, dataFlow, RowfuseError, run, source, sqlite, t, workflow } from "rowfuse";

const db = sqlite("orders.db");
const orders = source(csv("orders.csv", { id: t.int() }));
const loadOf = (flow) =>
  dataFlow("load", [flow.sort("id").to(csv("out.csv")), flow.to(db.table("t", { create: true }))]);
const ENDINGS = {
  success: () => [loadOf(orders)],
  failure: () => [loadOf(orders.filter(({ id }) => id < 3000 || JSON.parse("{")))],
  cancellation: (controller) => [loadOf(orders), { onProgress: ({ rows }) => rows > 3000 && controller.abort() }],
  compileError: () => [loadOf(orders.drop("nothing"))],
  throwingListener: () => [loadOf(orders), { onProgress: () => JSON.parse("{") }],
  rejectingListener: () => [loadOf(orders), { onProgress: async () => JSON.parse("{") }],
};

const listenersOf = (emitter) => emitter.eventNames().map((name) => `${String(name)} ${emitter.listenerCount(name)}`);
/** libsql closes a database's file only once its statements are garbage. */
const openFiles = () => openPaths().filter((path) => path.startsWith(process.cwd()) && !path.endsWith(".db"));
const openPaths = () =>
  readdirSync("/dev/fd").flatMap((fd) => (existsSync(`/dev/fd/${fd}`) ? readlinkSync(`/dev/fd/${fd}`) : []));
const traces = () => ({
  listeners: [process, process.stdout, process.stderr].map(listenersOf),
  globals: Object.getOwnPropertyNames(globalThis),
  exitCode: process.exitCode,
});

async function end(ending, wrap) {
  const controller = new AbortController();
  const [flow, options] = ending(controller);
  const tuning = { threads: 2, chunkSize: 2048, memoryLimit: "64KB", fsync: false };
  const outcome = await run(wrap(flow), { ...tuning, ...options, signal: controller.signal }).then(
    () => "done",
    (error) => `${error instanceof RowfuseError && error.name} ${error.code}`,
  );
  // A handle that has been closed is listed until the event loop has turned.
  await new Promise((resolve) => setTimeout(resolve));
  await new Promise((resolve) => setImmediate(resolve));
  const handles = process.getActiveResourcesInfo().filter((name) => name !== "PipeWrap");
  return { outcome, left: [...handles, ...getEventListeners(controller.signal, "abort"), ...openFiles()] };
}

const before = traces();
const endings = {};
for (const [name, ending] of Object.entries(ENDINGS)) {
  endings[name] = [await end(ending, (flow) => flow), await end(ending, (flow) => workflow("all", [flow]))];
}
gc();
// Finalizers run in the event loop's next turn. A timer could come before them.
for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setImmediate(resolve));
const databases = openPaths().filter((path) => path.includes("orders.db"));
writeFileSync("result.json", JSON.stringify({ endings, databases, before, after: traces() }));
