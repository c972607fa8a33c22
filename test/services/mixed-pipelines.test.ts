// Random pipelines between the tables of a server. SQL Server's is the TDS test server, never a real one.
import { odbc, sqlServer } from "rowfuse";
import { expect, onTestFinished, test } from "vitest";
import { checkMixedPipeline, EXTRA_SEEDS, mixedPipeline } from "../support/mixed/pipeline.ts";
import { CAPTURE_SOURCES, TABLE_DESTINATIONS, TABLE_SOURCES } from "../support/mixed/tables.ts";
import { MODES } from "../support/modes.ts";
import { connectTo, serverWith } from "../support/tds/fixture.ts";
import { startShops } from "./postgres-shops.ts";

const serve = await startShops();
const EMPTY = "drop schema public cascade; create schema public";

/** Each gives a test its `emptySetting`. One database is both read and loaded. */
const SERVERS = {
  async postgres() {
    const { db, exec } = await serve({});
    const dropSlots = () => exec("select pg_drop_replication_slot(slot_name) from pg_replication_slots");
    onTestFinished(dropSlots);
    return async () => {
      await dropSlots();
      await exec(`${EMPTY}; drop publication if exists rowfuse_in_0, rowfuse_in_1, rowfuse_in_2`);
      return { input: db, output: db, captureOptions: { create: true } };
    };
  },
  async odbc() {
    const { url, exec } = await serve({});
    const { port, pathname, username, password } = new URL(url);
    const address = `Server=127.0.0.1;Port=${port};Database=${pathname.slice(1)}`;
    const db = odbc(`Driver={PostgreSQL Unicode};${address};UID=${username};PWD=${password}`);
    return () => exec(EMPTY).then(() => ({ input: db, output: db }));
  },
  sqlServer: () => async () => {
    const server = await serverWith(["exec sys.sp_cdc_enable_db"]);
    const db = sqlServer(server.url);
    const enableCapture = async (table) =>
      (await connectTo(server)).batch(
        `exec sys.sp_cdc_enable_table @source_schema = 'dbo', @source_name = '${table}', @role_name = null`,
      );
    return { input: db, output: db, enableCapture };
  },
};

const { table, ...otherSources } = TABLE_SOURCES;
const { dimension, ...otherDestinations } = TABLE_DESTINATIONS;
const placesOn = (server) =>
  server === "odbc"
    ? { sources: TABLE_SOURCES, destinations: otherDestinations }
    : { sources: { ...otherSources, ...CAPTURE_SOURCES }, destinations: TABLE_DESTINATIONS };

// A run on a server is dear, so only further seeds have every server and every mode.
const USUAL = { server: "postgres", seed: 302, turn: 0, mode: MODES[2], ...placesOn("postgres") };
const OTHERS = EXTRA_SEEDS.flatMap((seed) =>
  Object.keys(SERVERS).map((server) => ({ server, seed, ...placesOn(server) })),
);

test.each([USUAL, ...OTHERS])("mixed pipeline $seed on $server agrees with the model", async (deal) =>
  checkMixedPipeline(deal, await SERVERS[deal.server]()),
);

test("the seed uses every kind of place, and the steps that ask a database", () => {
  const db = sqlServer("Server=unused");
  const { used, fails } = mixedPipeline(USUAL, { input: db, output: db });
  const wanted = [
    ...Object.keys(USUAL.sources).map((name) => `from ${name}`),
    ...Object.keys(USUAL.destinations).map((name) => `to ${name}`),
    ...["step sqlCommand", "step tableLookup"],
  ];
  expect([fails, wanted.filter((kind) => !used.includes(kind))]).toEqual([false, []]);
});
