// The workloads' inputs as declared to rowfuse, in type names that each peer maps to its own.
import { readingKinds } from "../workloads/shapes/reading-kinds.js";

export const sales = {
  file: "sales.csv",
  columns: {
    order_id: "BIGINT",
    order_date: "DATE",
    customer_id: "BIGINT",
    product_code: "VARCHAR",
    store: "VARCHAR",
    channel: "VARCHAR",
    quantity: "BIGINT",
    unit_price: "DECIMAL(10,2)",
    discount: "DECIMAL(4,2)",
    ship_city: "VARCHAR",
    status: "VARCHAR",
    note: "VARCHAR",
  },
};

export const customers = {
  file: "customers.csv",
  columns: { customer_id: "BIGINT", customer_name: "VARCHAR", segment: "VARCHAR", country: "VARCHAR" },
};

export const products = {
  file: "products.csv",
  columns: { product_code: "VARCHAR", product_name: "VARCHAR", category: "VARCHAR", unit_cost: "DECIMAL(10,2)" },
};

export const shipments = {
  file: "shipments.csv",
  columns: {
    shipment_id: "BIGINT",
    order_id: "BIGINT",
    carrier: "VARCHAR",
    shipped_on: "DATE",
    freight: "DECIMAL(6,2)",
  },
};

export const events = {
  file: "events.csv",
  columns: {
    event_id: "BIGINT",
    session_id: "UUID",
    occurred_at: "TIMESTAMP",
    url: "VARCHAR",
    status: "BIGINT",
    duration_ms: "DOUBLE",
    is_bot: "BOOLEAN",
    cost: "DECIMAL(18,4)",
  },
};

const READING_TYPES = {
  id: "BIGINT",
  count: "BIGINT",
  level: "DECIMAL(8,2)",
  state: "VARCHAR",
  day: "DATE",
  tag: "VARCHAR",
};

export const readings = {
  file: "readings.csv",
  columns: Object.fromEntries(Object.entries(readingKinds).map(([name, kind]) => [name, READING_TYPES[kind]])),
};

export const contacts = {
  file: "contacts.csv",
  columns: { id: "BIGINT", given: "VARCHAR", family: "VARCHAR", email: "VARCHAR", street: "VARCHAR", phone: "VARCHAR" },
};
