// A small warehouse, as the manual leads one to write it. Its tables and its workbook are read back without rowfuse.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { read, utils } from "@e965/xlsx";
import { csv, dataFlow, excel, param, run, sequence, slowlyChangingDimension, source, sql, t } from "rowfuse";
import { expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.js";
import { sharedJson, sharedPath } from "./shared-data.js";

const totals = sharedJson("real/control-totals.json");
const real = (file) => sharedPath("real", file);
const MONEY = t.decimal(19, 4);
const AIRPORT = { iata: t.string(), name: t.string(), city: t.string(), state: t.string() };
const STRIKE = { airport: t.string(), region: t.string(), cost: t.int(), speed: t.int().nullable() };

function warehouseOn(dw) {
  const day = param("day", t.date());
  const renamed = param("renamed", t.string(), { default: "", description: "An airport that the extract renames" });
  const staging = (name) => dw.table(name, { mode: "replace", create: true });
  const facts = (name, key) => dw.table(name, { mode: "upsert", key, create: true });

  const headers = {
    airport: "Airport Name",
    region: "Origin State",
    cost: "Cost Total $",
    speed: "Speed IAS in knots",
  };
  const strikeFile = Object.entries(headers).map(([name, header]) => [header, STRIKE[name]]);
  const stage = dataFlow("stage", [
    source(csv(real("faa/airports.csv"), AIRPORT))
      .using({ renamed })
      .derive("name", t.string(), (row, { renamed }) => (row.iata === renamed ? `${row.name} Field` : row.name))
      .to(staging("stg_airport")),
    source(csv(real("faa/birdstrikes.csv"), strikeFile))
      .rowNumber("id")
      .to(staging("stg_strike"), { map: headers }),
  ]);

  const versions = { start: "valid_from", end: "valid_to", changedAt: "day", surrogateKey: "airport_key" };
  const dimension = { key: "iata", type1: "city", type2: ["name", "state"], ...versions };
  const airports = dataFlow("airports", [
    source(dw.table("stg_airport", AIRPORT))
      .using({ day })
      .derive("day", t.date(), (_, { day }) => day)
      .to(slowlyChangingDimension(dw.table("dim_airport", { create: true }), dimension)),
  ]);

  const region = { local_code: t.string(), name: t.string(), iso_country: t.string() };
  const states = source(csv(real("ourairports/regions.csv"), region)).filter((row) => row.iso_country === "US");
  const current = dw.query(sql`select * from dim_airport where valid_to is null order by airport_key`, {
    airport_key: t.int(),
    ...AIRPORT,
  });
  const located = source(dw.table("stg_strike", { id: t.int(), ...STRIKE })).lookup(states, {
    on: { region: "name" },
    add: { state: "local_code" },
    noMatch: "redirect",
  });
  const matched = located.fuzzyLookup(current, {
    on: { airport: "name", state: { exact: true } },
    add: "airport_key",
    noMatch: "redirect",
  });
  const strikes = dataFlow("strikes", [
    matched.select("id", "airport_key", "cost", "speed").to(facts("fact_strike", "id")),
    located.noMatch.unionAll(matched.noMatch, { missing: "null" }).to(staging("rejects")),
  ]);

  const declared = { PurchaseOrderDetailID: t.int(), OrderQty: t.int(), UnitPrice: MONEY };
  const line = sharedJson("real/adventureworks/columns.json").PurchaseOrderDetail.columns.map(({ name }) => [
    name,
    declared[name] ?? t.string(),
  ]);
  const purchases = dataFlow("purchases", [
    source(csv(real("adventureworks/PurchaseOrderDetail.csv"), line, { header: false }))
      .derive("amount", MONEY, (row) => row.UnitPrice.times(row.OrderQty))
      .select("PurchaseOrderDetailID", "amount")
      .to(facts("fact_purchase", "PurchaseOrderDetailID")),
  ]);

  const costs = sql`select iata, cost from fact_strike join dim_airport using (airport_key)`;
  const summary = dataFlow("summary", [
    source(dw.query(costs, { iata: t.string(), cost: t.int() }))
      .aggregate("iata", (group) => ({ strikes: group.count(), cost: group.sum("cost") }))
      .to(excel("summary.xlsx", { sheet: "Strikes" })),
    source(dw.table("fact_purchase", { amount: MONEY }))
      .aggregate([], (group) => ({ amount: group.sum("amount") }))
      .to(excel("summary.xlsx", { sheet: "Purchases" })),
  ]);
  return sequence("warehouse", [stage, airports, strikes, purchases, summary]);
}

test("a warehouse is loaded, resumed after a failure, run again, and keeps its history", async () => {
  const { cwd, db, select } = sqliteWith("", { "summary.xlsx": "not a workbook" });
  const warehouse = warehouseOn(db);
  const load = (params, resume) => run(warehouse, { cwd, params, resume, fsync: false, threads: 1 });
  const tables = () =>
    ["dim_airport", "fact_strike", "fact_purchase", "rejects"].map((name) => select(`select * from ${name}`));

  await expect(load({ day: "2024-01-01" })).rejects.toMatchObject({ task: "warehouse/summary" });
  rmSync(join(cwd, "summary.xlsx"));
  const { tasks } = await load({ day: "2024-01-01" }, true);
  expect(tasks.map(({ restored }) => restored)).toEqual([0, 1, 1, 1, 1, 0]);

  const both = "select id, cost, speed from fact_strike union all select id, cost, speed from rejects";
  expect(select(`select count(*), count(distinct id), sum(cost), sum(speed is null) from (${both})`)).toEqual([
    [10_000, 10_000, totals.faa.sum_cost_total, totals.faa.blank_speed],
  ]);
  expect(select("select distinct region from rejects where state is null")).toEqual([["DC"]]);
  expect(select("select count(*), sum(state = 'NA'), sum(iata in ('0E0', '0E8')) from dim_airport")).toEqual([
    [3376, totals.faa.airports_with_state_NA, 2],
  ]);
  const units = BigInt(totals.adventureworks.sum_qty_times_price.replace(".", ""));
  expect(select("select sum(cast(replace(amount, '.', '') as integer)) from fact_purchase")).toEqual([[Number(units)]]);

  const { Sheets } = read(readFileSync(join(cwd, "summary.xlsx")));
  expect(utils.sheet_to_json(Sheets.Purchases)).toEqual([{ amount: Number(totals.adventureworks.sum_SubTotal) }]);
  const lines = readFileSync(real("faa/birdstrikes.csv"), "utf8").split("\n");
  const codes = {
    "CHICAGO O'HARE INTL ARPT": "ORD",
    "LOGAN INTL": "BOS",
    "GREATER PITTSBURGH": "PIT",
    "LIHUE ARPT": "LIH",
  };
  for (const [name, iata] of Object.entries(codes)) {
    const costs = lines.filter((line) => line.startsWith(`${name},`)).map((line) => Number(line.split(",").at(-2)));
    const cost = costs.reduce((sum, one) => sum + one);
    expect(utils.sheet_to_json(Sheets.Strikes)).toContainEqual({ iata, strikes: costs.length, cost });
  }

  const before = JSON.stringify(tables());
  await load({ day: "2024-01-02" });
  expect(JSON.stringify(tables()) === before).toBe(true);

  await load({ day: "2024-02-01", renamed: "LIH" });
  expect(select("select name, valid_from, valid_to from dim_airport where iata = 'LIH' order by airport_key")).toEqual([
    ["Lihue", "2024-01-01", "2024-02-01"],
    ["Lihue Field", "2024-02-01", null],
  ]);
  expect(select("select count(*) from dim_airport")).toEqual([[3377]]);
}, 60_000);
