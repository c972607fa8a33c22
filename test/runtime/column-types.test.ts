import { collect, csv, rows, source, t } from "rowfuse";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../support/folder.js";
import { asText, rowsOf } from "../support/modes.js";
import { readersOf, writtenBy } from "./reading.js";

const { read, failure } = readersOf(csv, "in.csv");
const UUID = "301eed3a-1a82-4855-99cb-2afe8290d641";
const NINES = "9".repeat(38);

/** For each type: texts that are canonical, other spellings with their canonical text, and bad texts by error code. */
const TYPES = {
  "string(3)": [t.string(3), ["abc", "äöü", "😀😀😀", " a "], {}, { too_long: ["abcd", "abc ", "😀😀😀😀"] }],
  "string(2) that cuts": [t.string(2, { onTruncate: "cut" }), ["ab"], { abc: "ab", "a😀b": "a😀" }, {}],
  int: [
    t.int(),
    ["0", "-1", "99999999", "100000000", "9007199254740991", "-9007199254740991"],
    { "+7": "7", "007": "7", "-0": "0", " 12\t": "12", [`${"0".repeat(30)}1`]: "1" },
    {
      out_of_range: ["9007199254740992", "9007199254740993", "-9007199254740992", "18446744073709551617"],
      invalid_value: ["1.5", "1e-3", "0x10", "1 000", "1_000", "-", "--1", "1-", "１", "NaN"],
    },
  ],
  "int(8)": [t.int(8), ["-128", "127"], {}, { out_of_range: ["-129", "128"] }],
  "unsigned int(16)": [t.int(16, { unsigned: true }), ["0", "65535"], { "-0": "0" }, { out_of_range: ["-1", "65536"] }],
  "int(32)": [t.int(32), ["-2147483648", "2147483647"], {}, { out_of_range: ["-2147483649", "2147483648"] }],
  bigint: [
    t.bigint(),
    ["9007199254740993", "9223372036854775807", "-9223372036854775808", "-1"],
    { "+09007199254740993": "9007199254740993" },
    { out_of_range: ["9223372036854775808", "-9223372036854775809"], invalid_value: ["1n"] },
  ],
  "unsigned bigint": [
    t.bigint({ unsigned: true }),
    ["9223372036854775808", "18446744073709551615"],
    {},
    { out_of_range: ["-1", "18446744073709551616"] },
  ],
  "decimal(5, 2)": [
    t.decimal(5, 2),
    ["0.00", "-0.01", "999.99", "-999.99"],
    { 7: "7.00", ".5": "0.50", "5.": "5.00", "-.00": "0.00", "+01.500": "1.50", "1.5e2": "150.00", "125E-2": "1.25" },
    {
      out_of_range: ["1000.00", "-1000", "1e3"],
      lost_digits: ["0.001", "999.995", "1e-3"],
      invalid_value: [".", "1.2.3", "$1", "(1)", "1e", "1e999999999", "NaN"],
    },
  ],
  "decimal(38, 0)": [t.decimal(38, 0), [NINES, `-${NINES}`], { "1.0": "1" }, { out_of_range: [`1${"0".repeat(38)}`] }],
  "decimal(38, 20)": [t.decimal(38, 20), [`0.${"0".repeat(19)}1`], { 730.5: `730.5${"0".repeat(19)}` }, {}],
  "decimal(38, 38)": [t.decimal(38, 38), [`-0.${NINES}`], { 0: `0.${"0".repeat(38)}` }, { out_of_range: ["1"] }],
  float: [
    t.float(),
    ["0", "-0", "0.1", "0.30000000000000004", "1e+21", "1e-7", "5e-324", "1.7976931348623157e+308", "NaN", "-Infinity"],
    { "1.50": "1.5", "1E3": "1000", ".5": "0.5", "0.0000001": "1e-7", "0.10000000000000001": "0.1", inf: "Infinity" },
    { out_of_range: ["1e309", "1e-400"], invalid_value: ["0x10", "1f", "e5", "."] },
  ],
  boolean: [
    t.boolean(),
    ["true", "false"],
    { TRUE: "true", False: "false", 1: "true", 0: "false" },
    { invalid_value: ["yes", "t", "2", "01", "truee", "fals"] },
  ],
  uuid: [
    t.uuid(),
    [UUID],
    { [UUID.toUpperCase()]: UUID, [`{${UUID}}`]: UUID },
    { invalid_value: [UUID.replaceAll("-", ""), UUID.replace("e", "g"), `${UUID}0`, `{${UUID}`] },
  ],
  date: [
    t.date(),
    ["0001-01-01", "1969-12-31", "2000-02-29", "9999-12-31"],
    { " 2024-03-10 ": "2024-03-10" },
    { invalid_value: ["2024-02-30", "1900-02-29", "0000-01-01", "2024-13-01", "03/04/2024", "2024-3-1", "45292"] },
  ],
  time: [
    t.time(),
    ["00:00:00", "23:59:59.9999999", "02:30:00.0000001"],
    { "02:30": "02:30:00", "02:30:00.500": "02:30:00.5", "02:30:10.000000000": "02:30:10" },
    { invalid_value: ["24:00:00", "23:59:60", "2:30:00", "02:30:00.", "02:30:00.00000001", "02:30 PM"] },
  ],
  timestamp: [
    t.timestamp(),
    ["0001-01-01 00:00:00", "9999-12-31 23:59:59.9999999"],
    { "2024-03-10T02:30:00.120": "2024-03-10 02:30:00.12", "2024-03-10": "2024-03-10 00:00:00" },
    { invalid_value: ["2024-03-10 02:30:00Z", "2024-03-10 02:30:00+01:00", "2023-02-29 00:00:00"] },
  ],
  timestampOffset: [
    t.timestampOffset(),
    ["0001-01-01 00:00:00+14:00", "9999-12-31 23:59:59.9999999-14:00", "2024-03-10 02:30:00-00:30"],
    {
      "2024-03-10T02:30:00.0Z": "2024-03-10 02:30:00+00:00",
      "2024-03-10 02:30:00-00:00": "2024-03-10 02:30:00+00:00",
      "2024-03-10 02:30+0530": "2024-03-10 02:30:00+05:30",
    },
    { invalid_value: ["2024-03-10 02:30:00", "2024-03-10 02:30:00+14:01", "2024-03-10 02:30:00+01:60"] },
  ],
  "float(32)": [
    t.float(32),
    ["0.1", "-0", "3.4028235e+38", "1e-45", "16777216"],
    { 16777217: "16777216", "0.100000001": "0.1" },
    { out_of_range: ["1e39", "1e-46"] },
    (text) => (text === "-0" ? text : String(Math.fround(Number(text)))),
  ],
  bytes: [
    t.bytes(),
    ["00FF", "AB".repeat(40)],
    { "0xdead": "DEAD" },
    { invalid_value: ["ABC", "GG", "AB CD"] },
    (text) => text.toLowerCase(),
  ],
};

describe.each(Object.entries(TYPES))("%s", (_, [type, canonical, spellings, bad, asValue = (text) => text]) => {
  const good = [...canonical.map((text) => [text, text]), ...Object.entries(spellings)];
  const refused = Object.entries(bad).flatMap(([code, texts]) => texts.map((text) => [text, code]));
  const lines = (texts) => `${["v", ...texts].join("\n")}\n`;
  const expected = good.map(([, text]) => text);

  test("reads each spelling, refuses the rest, and writes canonical text that reads back", async () => {
    const folder = folderWith({ "in.csv": lines([...good, ...refused].map(([text]) => text)) });
    const { cwd } = folder;
    const flow = source(csv("in.csv", { v: type }), { onError: "redirect" });
    const values = await rowsOf(flow, { cwd });
    expect(asText(values).map((row) => row.v)).toEqual(expected.map(asValue));
    const rejects = await collect(flow.errors, { cwd });
    expect(rejects.map((row) => [row.error_raw, row.error_code])).toEqual(refused);

    const lenient = source(csv("in.csv", { v: type.onError("null") }));
    expect((await writtenBy(lenient, folder)).text).toBe(lines([...expected, ...refused.map(() => "")]));
    const reread = await collect(source(csv("out.csv", { v: type.nullable() })), { cwd });
    expect(reread).toEqual([...values, ...refused.map(() => ({ v: null }))]);
    expect(await collect(source(rows(values, { v: type })))).toEqual(values);
    // Lookups probe ahead of the rows, so they also meet the cells of rejected ones.
    expect(await collect(flow.lookup(rows(values, { v: type }), { on: "v" }), { cwd })).toEqual(values);
  });
});

test("padding alone is null, except in text", async () => {
  const types = [t.int(), t.float(), t.decimal(5, 2), t.boolean(), t.uuid(), t.date(), t.bytes(), t.string()];
  const columns = types.map((type, index) => [`c${index}`, type.nullable()]);
  const [row] = await read(`${types.map(() => " ").join()}\n`, columns, { header: false });
  expect(row).toEqual([null, null, null, null, null, null, null, " "]);
});

test("empty bytes differ from null", async () => {
  const folder = folderWith({ "in.csv": 'v\n""\n\n0x\n' });
  const flow = source(csv("in.csv", { v: t.bytes().nullable() }));
  expect((await writtenBy(flow, folder)).text).toBe('v\n""\n\n""\n');
});

test("decimals add exactly", async () => {
  const folder = folderWith({ "in.csv": "a,b\n0.10,0.20\n" });
  const money = t.decimal(5, 2);
  const flow = source(csv("in.csv", { a: money, b: money })).derive("sum", money, (row) => row.a.plus(row.b));
  expect((await writtenBy(flow, folder)).text).toBe("a,b,sum\n0.10,0.20,0.30\n");
});

test.each(["America/New_York", "Pacific/Apia"])("the machine's zone, %s, changes nothing", async (zone) => {
  vi.stubEnv("TZ", zone);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(new Date(0).getTimezoneOffset()).not.toBe(0);
  // Clocks in these zones skipped that hour and that day.
  const folder = folderWith({ "in.csv": "at,day\n2024-03-10 02:30:00,2011-12-30\n" });
  const flow = source(csv("in.csv", { at: t.timestamp(), day: t.date() }));
  const derived = flow.derive("parts", t.string(), (row) => `${row.at.hour}/${row.day.day}`);
  expect((await writtenBy(derived, folder)).text).toBe("at,day,parts\n2024-03-10 02:30:00,2011-12-30,2/30\n");
});

test.each([
  [t.date(), "2024-03-10 00:00:00", "t.timestamp()"],
  [t.timestamp(), "2024-03-10T02:30:00Z", "t.timestampOffset()"],
  [t.date(), "2024-02-30", "out of range"],
  [t.int(), "12.5", "give its format"],
  [t.decimal(9, 2), '"1,234.50"', '"en-US" } } } for 1,234.5'],
  [t.float(), "#N/A", '{ nulls: ["#N/A"] }'],
])("the fix suits the value (%#)", async (type, text, words) => {
  expect((await failure(`v\n${text}\n`, { v: type })).hint).toContain(words);
});

test.each([
  [t.boolean(), "Y", "true"],
  [t.date(), "31/01/2024", "2024-01-31"],
  [t.time(), "2:30 PM", "14:30:00"],
  [t.timestamp(), "31/01/2024 02:30", "2024-01-31 02:30:00"],
])("the format that a fix suggests reads the value (%#)", async (type, text, value) => {
  const { hint } = await failure(`v\n${text}\n`, { v: type });
  const [, format] = /"v": "(.*?)"/.exec(hint);
  expect(await read(`v\n${text}\n`, { v: type }, { formats: { v: format } })).toEqual([[value]]);
});
