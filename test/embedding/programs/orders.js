// A user's pipeline, which every host runs: self-contained callbacks, a closure, .using(), decimals and a lookup.
import { csv, Decimal, dataFlow, explain, run, source, t } from "rowfuse";

export async function loadOrders(cwd) {
  const columns = { id: t.int(), product: t.int(), price: t.decimal(8, 2), quantity: t.int() };
  let seen = 0;
  const orders = source(csv("orders.csv", columns))
    .lookup(csv("products.csv", { product: t.int(), name: t.string() }), { on: "product", add: "name" })
    .using({ fee: Decimal.from("0.05") })
    .derive("total", t.decimal(12, 2), (row, { fee }) => row.price.times(row.quantity).plus(fee))
    .derive("label", t.string(), ({ id, name }) => {
      // Loaders that keep names wrap each of these in a helper.
      const padded = (number) => String(Math.abs(number)).padStart(6, "0");
      function loud(text) {
        return text.toUpperCase();
      }
      return `${loud(name)}-${padded(id)}`;
    })
    .named("label")
    .derive("onWorker", t.boolean(), ({ id }) => new Error(String(id)).stack.includes("[worker eval]"))
    .derive("turn", t.int(), () => ++seen);
  const flow = dataFlow("orders", [orders.select("id", "total", "label", "turn", "onWorker").to(csv("out.csv"))]);
  const options = { cwd, threads: 2, chunkSize: 2048, fsync: false };

  const progress = [];
  const { threads } = await run(flow, { ...options, onProgress: ({ step, rows }) => progress.push([step, rows]) });
  const misuse = await run(flow.name).catch((error) => error.reason);
  const closures = (await explain(flow, options)).match(/captures `/g).length;
  return { threads, closures, misuse, valueClass: Decimal.name, lastProgress: progress.at(-1) };
}
