// The places that are in a database.
import { changeCapture, collect, raw, slowlyChangingDimension, source, sql, t, watermark } from "rowfuse";
import { expect } from "vitest";
import { COLUMNS, money, NAMES } from "../random-pipeline.ts";
import { escaping, filled, flowOf } from "./place.ts";

/** What a table that is loaded by key has beforehand. */
const OLD = [0, 3, 6, 9, 1000].map((id) => ({ id, k: 1, s: "a", d: 100 }));
const objectsOf = (list) => list.map((row) => ({ ...row, d: money(row.d) }));
const tableOf = (name) => name.replace("/", "_");
const inOrder = (list) => list.sort((a, b) => a.id - b.id);

/** PostgreSQL's text cannot hold a NUL. */
const storing = (scene, place) => (scene.holdsAnyText ? place : escaping(place));

const tablesIn = (role) => ({
  table(name, scene) {
    const table = (options) => scene[role].table(tableOf(name), COLUMNS, options);
    return storing(scene, {
      write: (flow) => flow.to(table({ create: true, mode: "replace" })),
      read: () => source(table({})),
    });
  },
  query(name, scene) {
    // Through ODBC, a query that has an order must give a wide decimal as text.
    const query = sql`select id, k, s, cast(d as varchar(30)) as d from ${sql.identifier(tableOf(name))} order by line`;
    return storing(scene, {
      write: (flow) => flow.rowNumber("line").to(scene[role].table(tableOf(name), { create: true })),
      read: () => source(scene[role].query(query, COLUMNS)),
    });
  },
});

/** A table that has the old rows, by their ids. `write` is given a function from options to the table. */
const keyed = (write, holds) => (name, scene) => {
  const table = (options) => scene.output.table(tableOf(name), COLUMNS, options);
  const first = storing(scene, {
    write: (flow) => flow.to(table({ create: true, mode: "upsert", key: "id" })),
  });
  scene.load(first.write(flowOf(objectsOf(OLD))));
  const place = { write: (flow) => write(flow, table, name), read: () => source(table({})).sort("id") };
  return { ...storing(scene, place), holds: (list) => inOrder(holds(list)) };
};

/** The old rows after these changes. */
function applied(list, operationOf) {
  const stored = new Map(OLD.map((row) => [row.id, row]));
  for (const row of list) {
    if (operationOf(row) === "delete") stored.delete(row.id);
    else if (operationOf(row) !== "before") stored.set(row.id, row);
  }
  return [...stored.values()];
}

const byMode = (mode) =>
  keyed(
    (flow, table) => flow.to(table({ mode, key: "id" })),
    (list) => applied(list, () => mode),
  );

const operationOf = ({ k }) => ["insert", "update", "delete", "before"][k] ?? "merge";

/** The first row with an id stands. The others are read back after the table's. */
function appendWithRejects(name, scene) {
  const rejects = raw(`${name}.raw`, COLUMNS);
  const onError = (errors) => errors.select(...NAMES).to(rejects);
  const isFirst = (row, at, all) => all.findIndex(({ id }) => id === row.id) === at;
  const table = keyed(
    (flow, table) => flow.to(table({}), { onError }),
    (list) => [...OLD, ...list].filter(isFirst),
  )(name, scene);
  const refused = storing(scene, { read: () => source(rejects) });
  return {
    write: table.write,
    read: () => table.read().unionAll(refused.read()),
    holds: (list) => [...table.holds(list), ...[...OLD, ...list].filter((...given) => !isFirst(...given))],
  };
}

/** Read back with each member's versions in order, and with 0 as the `d` of those that are not current. */
function dimension(name, scene) {
  const options = { key: "id", type1: ["s", "d"], type2: "k", current: "is_current", surrogateKey: "version" };
  const stored = scene.output.table(tableOf(name), { ...COLUMNS, is_current: t.boolean(), version: t.int() });
  const place = storing(scene, {
    write: (flow) => flow.to(slowlyChangingDimension(scene.output.table(tableOf(name), { create: true }), options)),
    read: () =>
      source(stored)
        .sort(["id", "version"])
        .derive("d", COLUMNS.d, (row) => (row.is_current ? row.d : 0))
        .select(...NAMES),
  });
  scene.load(place.write(flowOf(objectsOf(OLD))));
  function holds(list) {
    const versions = [];
    for (const row of [...OLD, ...list]) {
      const current = versions.findLast(({ id }) => id === row.id);
      if (current) Object.assign(current, current.k === row.k ? row : { d: 0 });
      if (!current || current.k !== row.k) versions.push({ ...row });
    }
    return inOrder(versions);
  }
  return { ...place, holds };
}

export const TABLE_DESTINATIONS = {
  ...tablesIn("output"),
  upsert: byMode("upsert"),
  delete: byMode("delete"),
  changes: keyed(
    (flow, table) => flow.derive("change_operation", t.string(), operationOf).to(table({ mode: "changes", key: "id" })),
    (list) => applied(list, operationOf),
  ),
  appendWithRejects,
  dimension,
};

/**
 * A source of what is new since an earlier load, which read two other rows. Its ids are also loaded into the database
 * that has its state, as a flow must load that one.
 */
const incremental = (sourceOf) => (name, scene, objects) => {
  const table = tableOf(name);
  const { endpoint, start } = sourceOf(table, scene);
  const place = storing(scene, {
    write: (flow) => flow.to(scene.input.table(table, COLUMNS, { create: true, key: "id" })),
    read: () =>
      source(endpoint)
        .select(...NAMES)
        .multicast((all) => all.select("id").to(scene.output.table(`${table}_ids`, { create: true }))),
  });
  scene.load(place.write(flowOf([-2, -1].map((id) => ({ id, k: null, s: null, d: 0 })))));
  if (start) scene.before.push(start);
  scene.load(place.read().discard());
  scene.load(place.write(flowOf(objects)));
  scene.after.push(async ({ cwd }) => {
    const isHeldBack = Object.keys(scene.swap).some((path) => path.startsWith("out/"));
    expect(await collect(source(endpoint), { cwd })).toHaveLength(isHeldBack ? objects.length : 0);
  });
  return place;
};

export const TABLE_SOURCES = {
  ...filled(tablesIn("input")),
  watermark: incremental((table, { input, output }) => ({
    endpoint: watermark(table, input.table(table, COLUMNS), { column: "id", key: "id", state: output }),
  })),
};

/** For a server, whose scene may have `enableCapture(table)` and `captureOptions`. */
export const CAPTURE_SOURCES = {
  capture: incremental((table, { input, output, enableCapture, captureOptions }) => ({
    endpoint: changeCapture(table, input, { tables: [table], state: output, ...captureOptions }).changes(
      table,
      COLUMNS,
      { key: "id" },
    ),
    start: () => enableCapture?.(table),
  })),
};
