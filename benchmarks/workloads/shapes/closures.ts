import { csv, dataFlow, source, t } from "rowfuse";
import { sales } from "../tables.js";

const closed = new Set(["cancelled", "returned"]);
const pointsOf = new Map([
  ["web", 3],
  ["phone", 2],
]);
const sizeOf = (quantity: number) => (quantity >= 15 ? "large" : quantity >= 5 ? "medium" : "small");

export default dataFlow("closures", [
  source(sales)
    .filter((row) => !closed.has(row.status))
    .derive("points", t.int(), (row) => row.quantity * (pointsOf.get(row.channel) ?? 1))
    .derive("size", t.string(), (row) => sizeOf(row.quantity))
    .select("order_id", "order_date", "store", "unit_price", "points", "size")
    .to(csv("out/closures.csv")),
]);
