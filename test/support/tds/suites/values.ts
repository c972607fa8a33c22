import { collect, Decimal, rows, source, sql, t } from "rowfuse";
import { describe, expect, test } from "vitest";
import { asText } from "../../modes.ts";
import { connectTo } from "../fixture.ts";
import { databaseWith, failureOf, load, read, rejectsOf } from "./flows.ts";
import { MONEY, NINES, WIRE } from "./wire-bytes.ts";

/** A value that is not a key goes in the type that rowfuse would create for it, and the server converts it. */
const OWN_PARAMETER_TYPE = /^(decimal|(big|small|tiny)?int|bit|float|real|unique|date$|\w+\(7\))/;
/** Rowfuse does not search by these. */
const NOT_A_KEY = /^(float|real)$/;

const insertEach = (db, data, columns) =>
  collect(source(rows(data, columns)).sqlCommand(db, (row) => sql`insert into t (v) values (${row.v})`));
const parametersOf = (server, pattern) =>
  server
    .logged("rpc")
    .filter((request) => pattern.test(request.sql))
    .flatMap(({ parameters }) => parameters);

export function valueTests() {
  describe.each(WIRE)("$native", ({ native, type, columns, typeInfo, data, hex }) => {
    test("is bulk loaded as these bytes, and read back", async () => {
      const { server, db } = await databaseWith(`create table t (v ${native} null)`);
      await load(db.table("t"), data, columns);
      const [bulk] = server.logged("bulk");
      expect([bulk.columns[0].typeInfo, bulk.hex().flat()]).toEqual([typeInfo, hex]);
      expect(await read(db.table("t", columns))).toEqual(asText(data));
    });

    test("is read back from a NOT NULL column", async () => {
      const { db } = await databaseWith(`create table t (v ${native} not null)`);
      await load(db.table("t"), data.slice(0, -1), { v: type });
      expect(await read(db.table("t", { v: type }))).toEqual(asText(data.slice(0, -1)));
    });

    test("is exact as a parameter", async () => {
      const { server, db } = await databaseWith(`create table t (v ${native} null)`);
      await insertEach(db, data, columns);
      expect(await read(db.table("t", columns))).toEqual(asText(data));
      if (OWN_PARAMETER_TYPE.test(native)) {
        const sent = parametersOf(server, /^insert/).map((parameter) => parameter.typeInfo + parameter.hex);
        expect(sent).toEqual(hex.map((value) => typeInfo + value));
      }
      if (NOT_A_KEY.test(native)) return;
      const keys = data.slice(0, -1);
      const found = source(rows(keys, { v: type })).lookup(db.table("t", columns), { on: "v", cache: "none" });
      expect(asText(await collect(found))).toEqual(asText(keys));
      const asked = parametersOf(server, / in \(/).map((parameter) => parameter.hex);
      expect(asked).toHaveLength(keys.length);
      if (!/char|binary/.test(native)) expect(asked.toSorted()).toEqual(hex.slice(0, -1).toSorted());
    });
  });

  describe("exact values", () => {
    test("every cent up to 100.00 is that much money", async () => {
      const { server, db } = await databaseWith("create table t (v money not null)");
      const data = Array.from({ length: 10_001 }, (_, cents) => ({
        v: `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`,
      }));
      const columns = { v: t.decimal(5, 2) };
      await load(db.table("t"), data, columns);
      expect(server.rows("t").flat()).toEqual(data.map(({ v }) => `${v}00`));
      expect(await read(db.table("t", columns))).toEqual(data);
      const found = source(rows(data, columns)).lookup(db.table("t", columns), { on: "v", cache: "none" });
      expect(asText(await collect(found))).toEqual(data);
      const asked = parametersOf(server, / in \(/).map(({ type, value }) => `${type} ${value}`);
      expect(new Set(asked)).toEqual(new Set(data.map(({ v }) => `money ${v}00`)));
    });

    test("every 300th of a second is read as SQL Server shows it, and stored again as itself", async () => {
      const { server, db } = await databaseWith("create table t (v datetime)");
      const milliseconds = Array.from({ length: 300 }, (_, third) => Math.floor(third / 3) * 10 + [0, 3, 7][third % 3]);
      const data = milliseconds.map((count) => ({ v: `1900-01-01 00:00:00.${String(count).padStart(3, "0")}` }));
      await load(db.table("t"), data, { v: t.timestamp() });
      const sent = server
        .logged("bulk")[0]
        .hex()
        .map(([hex]) => Buffer.from(hex, "hex").readUInt32LE(5));
      expect(sent).toEqual(milliseconds.map((_, third) => third));
      const back = await collect(source(db.table("t", { v: t.timestamp() })));
      expect(back.map(({ v }) => [v.millisecond, v.microsecond])).toEqual(milliseconds.map((count) => [count, 0]));
    });

    test.each([
      ["money", t.decimal(20, 5), "1.13001", "lost_digits"],
      ["money", MONEY, "922337203685477.5808", "out_of_range"],
      ["smallmoney", MONEY, "-214748.3649", "out_of_range"],
      ["tinyint", t.int(), -1, "out_of_range"],
      ["float", t.float(), Number.NaN, "invalid_value"],
      ["datetime", t.timestamp(), "2024-01-01 00:00:00.001", "lost_digits"],
      ["datetime", t.timestamp(), "1752-12-31 00:00:00", "out_of_range"],
      ["datetime2(6)", t.timestamp(), "2024-01-01 00:00:00.0000001", "lost_digits"],
      ["datetimeoffset(7)", t.timestampOffset(), "0001-01-01 00:00:00+01:00", "out_of_range"],
      ["nvarchar(1)", t.string(), "😀", "too_long"],
      ["varchar(9)", t.string(), "Łódź", "invalid_encoding"],
      ["varchar(9)", t.string(), "\x80", "invalid_encoding"],
      ["varchar(9)", t.string(), "\ufffd", "invalid_encoding"],
      ["text", t.string(), "Łódź", "invalid_encoding"],
      ["varchar(3) collate Latin1_General_100_CI_AS_SC_UTF8", t.string(), "Łó", "too_long"],
      ["binary(2)", t.bytes(), Uint8Array.of(1), "invalid_value"],
    ])("%s rejects what it would change (%#)", async (native, type, v, code) => {
      const { server, db } = await databaseWith(`create table t (n int, v ${native})`);
      const [data, columns] = [
        [
          { n: 1, v: null },
          { n: 2, v },
          { n: 3, v: null },
        ],
        { n: t.int(), v: type.nullable() },
      ];
      expect(await failureOf(load(db.table("t"), data, columns))).toMatchObject({ code, column: "v" });
      expect(server.rows("t")).toEqual([]);
      expect(await rejectsOf(db.table("t"), data, columns)).toMatchObject([
        { n: 2, error_code: code, error_column: "v" },
      ]);
      expect(server.rows("t")).toEqual([
        ["1", null],
        ["3", null],
      ]);
    });

    test.each(["varchar(9)", "varchar(max)", "text", "char(5)"])(
      "%s keeps the bytes that code page 1252 leaves out",
      async (native) => {
        const v = "\x81€\x9dŸé";
        const { server, db } = await databaseWith(
          `create table t (v ${native}); create table copy (v ${native}); insert t values (N'${v}')`,
        );
        expect(await read(db.table("t", { v: t.string() }))).toEqual([{ v }]);
        await load(db.table("copy"), [{ v }], { v: t.string() });
        expect(server.rows("copy")).toEqual([[v]]);
      },
    );

    test("long values cross packets and chunks whole", async () => {
      const { db } = await databaseWith(
        "create table t (a nvarchar(max), b varchar(max) collate Latin1_General_100_CI_AS_SC_UTF8, c ntext, d xml, e image)",
      );
      const text = `<a>${"Ж😀x".repeat(20_000)}</a>`;
      const data = [
        { a: text, b: text, c: text, d: text, e: Uint8Array.from({ length: 70_000 }, (_, at) => at % 251) },
      ];
      const columns = { a: t.string(), b: t.string(), c: t.string(), d: t.string(), e: t.bytes() };
      await load(db.table("t"), data, columns);
      expect(await read(db.table("t", columns))).toEqual(asText(data));
    });

    test("geography passes through as bytes, in an append and in an upsert", async () => {
      const point = "e6100000010c17d9cef753d34740ba490c022b975ec0";
      const { server, db } = await databaseWith(
        `create table t (k int, v geography); create table copy (k int primary key, v geography); insert t values (1, 0x${point}), (2, null)`,
      );
      const columns = { k: t.int(), v: t.bytes().nullable() };
      const data = await collect(source(db.table("t", columns)));
      expect(asText(data)).toEqual([
        { k: "1", v: point },
        { k: "2", v: null },
      ]);
      for (const options of [{}, { mode: "upsert", key: "k" }]) {
        await load(db.table("copy", options), data, columns);
        expect(server.rows("copy")).toEqual(server.rows("t"));
      }
    });

    test("rowversion is read as bytes, and cannot be loaded", async () => {
      const { db } = await databaseWith("create table t (k int, v rowversion)");
      await load(db.table("t"), [{ k: 1 }], { k: t.int() });
      expect(await read(db.table("t", { v: t.bytes() }))).toEqual([{ v: "00000000000007d1" }]);
      const error = await failureOf(load(db.table("t"), [{ v: new Uint8Array(8) }], { v: t.bytes() }));
      expect(error).toMatchObject({ code: "type_mismatch", column: "v" });
    });

    test.each([
      ["decimal(38,10)", NINES, t.decimal(38, 10)],
      ["money", "-922337203685477.5807", MONEY],
      ["smallmoney", "1.1300", MONEY],
      ["bigint", "9223372036854775807", t.bigint()],
      ["date", "0001-01-01", t.date()],
      ["time(7)", "01:02:03.0000001", t.time()],
      ["datetime", "1753-01-01 00:00:00.003", t.timestamp()],
      ["datetime2(7)", "2024-03-10 02:30:00.0000001", t.timestamp()],
      ["datetimeoffset(2)", "2024-03-10 02:30:00.25-03:30", t.timestampOffset()],
      ["uniqueidentifier", "00112233-4455-6677-8899-aabbccddeeff", t.uuid()],
      ["real", "1.5", t.float(32)],
      ["nvarchar(9)", "Łódź", t.string()],
      ["varchar(9)", "€\x81é", t.string()],
    ])("a sql_variant that holds a %s is read exactly", async (native, v, type) => {
      const { db } = await databaseWith(
        `create table t (v sql_variant); insert t values (cast(N'${v}' as ${native})); insert t values (null)`,
      );
      expect(await read(db.table("t", { v: type.nullable() }))).toEqual([{ v }, { v: null }]);
    });

    test("a sql_variant is loaded with the flow's type", async () => {
      const { server, db } = await databaseWith("create table t (a sql_variant, b sql_variant)");
      await load(db.table("t"), [{ a: NINES, b: "Łódź" }], { a: t.decimal(38, 10), b: t.string() });
      expect(server.rows("t")).toEqual([[NINES, "Łódź"]]);
    });

    test("names may have brackets, dots, quotes and any letters", async () => {
      const { server, db } = await databaseWith("create schema [s]]1]");
      const [name, columns] = [["s]1", "t]; drop.'x"], { "k]": t.int(), "[日 本]]": t.string() }];
      const row = (key, text) => ({ "k]": key, "[日 本]]": text });
      await load(db.table(name, { create: true }), [row(1, "a"), row(2, "b")], columns);
      await load(db.table(name, { mode: "upsert", key: "k]" }), [row(2, "c"), row(3, "d")], columns);
      await load(db.table(name, { mode: "delete", key: "k]" }), [row(1, "")], columns);
      expect(server.rows("[s]]1].[t]]; drop.'x]")).toEqual([
        ["2", "c"],
        ["3", "d"],
      ]);
      expect(await read(db.table(name, columns))).toEqual([row("2", "c"), row("3", "d")]);
    });

    test("a value in a query is bound, and is not in its text", async () => {
      const { server, db } = await databaseWith();
      const query = sql`select ${Decimal.from(`-${NINES}`)} as a, ${"'; --"} as b`;
      expect(await read(db.query(query, { a: t.decimal(38, 10), b: t.string() }))).toEqual([
        { a: `-${NINES}`, b: "'; --" },
      ]);
      expect(server.log.filter((entry) => /9999|--/.test(entry.sql))).toEqual([]);
    });

    test("stock mssql in the same process reads as it always does", async () => {
      const { server, db } = await databaseWith(
        "create table t (a money, b datetime2, c varchar(9)); insert t values (1.13, '2024-03-10 02:30', '€')",
      );
      const pool = await connectTo(server);
      const exact = await read(db.table("t", { a: MONEY, b: t.timestamp(), c: t.string() }));
      expect(exact).toEqual([{ a: "1.1300", b: "2024-03-10 02:30:00", c: "€" }]);
      expect((await pool.query("select * from t")).recordset).toEqual([
        { a: 1.13, b: new Date("2024-03-10T02:30Z"), c: "€" },
      ]);
    });
  });
}
