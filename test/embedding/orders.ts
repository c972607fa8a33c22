// The input of programs/orders.js, and what must come of it, worked out in whole cents.
import { expect } from "vitest";
import { programText } from "./project.js";

const NAMES = ["bolt", "nut", "washer"];
const money = (cents) => `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;

export const ORDERS_PROGRAM = `${programText("orders.js")}
loadOrders(".").then((result) => console.log(JSON.stringify(result)));`;

export const ORDERS = Array.from({ length: 6000 }, (_, at) => ({
  id: at + 1,
  product: at % NAMES.length,
  cents: (at * 7919) % 100_000,
  quantity: 1 + (at % 9),
}));

export const ORDER_FILES = {
  "orders.csv": `id,product,price,quantity\n${ORDERS.map((o) => `${o.id},${o.product},${money(o.cents)},${o.quantity}\n`).join("")}`,
  "products.csv": `product,name\n${NAMES.map((name, product) => `${product},${name}\n`).join("")}`,
};

export function expectLoaded(result, output) {
  expect(result).toEqual({
    threads: 2,
    closures: 1,
    misuse: expect.stringMatching(/^run\(\) needs a task/),
    valueClass: "Decimal",
    lastProgress: ["source orders.csv", ORDERS.length],
  });
  const rows = output
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  const expected = ORDERS.map(({ id, product, cents, quantity }) => {
    const label = `${NAMES[product].toUpperCase()}-${`00000${id}`.slice(-6)}`;
    return `${id},${money(cents * quantity + 5)},${label},${id}`;
  });
  expect(rows.map((fields) => fields.slice(0, -1).join())).toEqual(expected);
  expect(
    rows.some((fields) => fields.at(-1) === "true"),
    "a worker ran callbacks",
  ).toBe(true);
}
