import { t } from "rowfuse";

export const NINES = "9999999999999999999999999999.9999999999";
const COLLATION = "0904d00034";
export const MONEY = t.decimal(19, 4);

/**
 * A column's type, rowfuse's type, the TYPE_INFO of a bulk load, and values with their bytes, a null last. The bytes
 * are worked out from MS-TDS 2.2.5.5, with a space after each part.
 */
export const WIRE = [
  [
    "decimal(38,10)",
    t.decimal(38, 10),
    "6a 11 26 0a",
    [
      [NINES, "11 01 ffffffff3f228a097ac4865aa84c3b4b"],
      [`-${NINES}`, "11 00 ffffffff3f228a097ac4865aa84c3b4b"],
      ["-0.0000000001", "11 00 01000000000000000000000000000000"],
      ["0.0000000000", "11 01 00000000000000000000000000000000"],
      ["123456789.0123456789", "11 01 1581e97df41022110000000000000000"],
      ["2000000000.0000000000", "11 01 0000d01309468e150100000000000000"],
      [null, "00"],
    ],
  ],
  [
    "decimal(9,2)",
    t.decimal(9, 2),
    "6a 11 09 02",
    [
      ["-9999999.99", "11 00 ffc99a3b000000000000000000000000"],
      [null, "00"],
    ],
  ],
  [
    "numeric(19,0)",
    t.decimal(19, 0),
    "6c 11 13 00",
    [
      ["9999999999999999999", "11 01 ffffe7890423c78a0000000000000000"],
      [null, "00"],
    ],
  ],
  [
    "decimal(28,28)",
    t.decimal(28, 28),
    "6a 11 1c 1c",
    [
      [`0.${"9".repeat(28)}`, "11 01 ffffff0f6102253e5ece4f2000000000"],
      [null, "00"],
    ],
  ],
  [
    "money",
    MONEY,
    "6e 08",
    [
      ["1.1300", "08 00000000 242c0000"],
      ["-0.0001", "08 ffffffff ffffffff"],
      ["922337203685477.5807", "08 ffffff7f ffffffff"],
      ["-922337203685477.5808", "08 00000080 00000000"],
      [null, "00"],
    ],
  ],
  [
    "smallmoney",
    t.decimal(10, 4),
    "6e 04",
    [
      ["214748.3647", "04 ffffff7f"],
      ["-214748.3648", "04 00000080"],
      [null, "00"],
    ],
  ],
  [
    "bigint",
    t.bigint(),
    "26 08",
    [
      [2n ** 63n - 1n, "08 ffffffffffffff7f"],
      [-(2n ** 63n), "08 0000000000000080"],
      [null, "00"],
    ],
  ],
  [
    "int",
    t.int(32),
    "26 04",
    [
      [-2147483648, "04 00000080"],
      [null, "00"],
    ],
  ],
  [
    "smallint",
    t.int(16),
    "26 02",
    [
      [-2, "02 feff"],
      [null, "00"],
    ],
  ],
  [
    "tinyint",
    t.int(8, { unsigned: true }),
    "26 01",
    [
      [255, "01 ff"],
      [null, "00"],
    ],
  ],
  [
    "bit",
    t.boolean(),
    "68 01",
    [
      [true, "01 01"],
      [false, "01 00"],
      [null, "00"],
    ],
  ],
  [
    "float",
    t.float(),
    "6d 08",
    [
      [0.1, "08 9a9999999999b93f"],
      [Number.MAX_VALUE, "08 ffffffffffffef7f"],
      [null, "00"],
    ],
  ],
  [
    "real",
    t.float(32),
    "6d 04",
    [
      [Math.fround(0.1), "04 cdcccc3d"],
      [null, "00"],
    ],
  ],
  [
    "uniqueidentifier",
    t.uuid(),
    "24 10",
    [
      ["00112233-4455-6677-8899-aabbccddeeff", "10 33221100 5544 7766 8899aabbccddeeff"],
      [null, "00"],
    ],
  ],
  [
    "date",
    t.date(),
    "28",
    [
      ["0001-01-01", "03 000000"],
      ["9999-12-31", "03 dab937"],
      [null, "00"],
    ],
  ],
  [
    "time(7)",
    t.time(),
    "29 07",
    [
      ["23:59:59.9999999", "05 ffbf692ac9"],
      [null, "00"],
    ],
  ],
  [
    "time(3)",
    t.time(),
    "29 03",
    [
      ["23:59:59.999", "04 ff5b2605"],
      [null, "00"],
    ],
  ],
  [
    "time(0)",
    t.time(),
    "29 00",
    [
      ["23:59:59", "03 7f5101"],
      [null, "00"],
    ],
  ],
  [
    "datetime2(7)",
    t.timestamp(),
    "2a 07",
    [
      ["0001-01-01 00:00:00", "08 0000000000 000000"],
      // An hour that clocks in the United States skipped.
      ["2024-03-10 02:30:00.0000001", "08 01046bf414 8a460b"],
      ["9999-12-31 23:59:59.9999999", "08 ffbf692ac9 dab937"],
      [null, "00"],
    ],
  ],
  [
    "datetimeoffset(7)",
    t.timestampOffset(),
    "2b 07",
    [
      // The date and time are sent in UTC, where it is still the day before.
      ["2024-03-10 02:30:00.1234567+05:45", "0a 8744beecad 89460b 5901"],
      ["9999-12-31 23:59:59.9999999+00:00", "0a ffbf692ac9 dab937 0000"],
      [null, "00"],
    ],
  ],
  [
    "datetimeoffset(0)",
    t.timestampOffset(),
    "2b 00",
    [
      ["0001-01-01 00:00:00-14:00", "08 e0c400 000000 b8fc"],
      [null, "00"],
    ],
  ],
  [
    "datetime",
    t.timestamp(),
    "6f 08",
    [
      ["1753-01-01 00:00:00.003", "08 462effff 01000000"],
      ["1900-01-01 00:00:00.007", "08 00000000 02000000"],
      ["9999-12-31 23:59:59.997", "08 7f242d00 ff818b01"],
      [null, "00"],
    ],
  ],
  [
    "smalldatetime",
    t.timestamp(),
    "6f 04",
    [
      ["2079-06-06 23:59:00", "04 ffff 9f05"],
      [null, "00"],
    ],
  ],
  [
    "nvarchar(10)",
    t.string(),
    `e7 1400 ${COLLATION}`,
    [
      ["Łódź日😀", "0e00 4101 f300 6400 7a01 e565 3dd800de"],
      ["\ufeff\0 ", "0600 fffe 0000 2000"],
      ["", "0000"],
      [null, "ffff"],
    ],
  ],
  [
    "varchar(10)",
    t.string(),
    `e7 1400 ${COLLATION}`,
    [
      ["€é", "0400 ac20 e900"],
      ["", "0000"],
      [null, "ffff"],
    ],
  ],
  [
    "nvarchar(max)",
    t.string(),
    `e7 ffff ${COLLATION}`,
    [
      ["日", "feffffffffffffff 02000000 e565 00000000"],
      ["", "feffffffffffffff 00000000"],
      [null, "ffffffffffffffff"],
    ],
  ],
  [
    "varbinary(4)",
    t.bytes(),
    "a5 0400",
    [
      [Uint8Array.of(0, 255), "0200 00ff"],
      [Uint8Array.of(), "0000"],
      [null, "ffff"],
    ],
  ],
  [
    "binary(2)",
    t.bytes(),
    "ad 0200",
    [
      [Uint8Array.of(1, 0), "0200 0100"],
      [null, "ffff"],
    ],
  ],
  [
    "varbinary(max)",
    t.bytes(),
    "a5 ffff",
    [
      [Uint8Array.of(7), "feffffffffffffff 01000000 07 00000000"],
      [Uint8Array.of(), "feffffffffffffff 00000000"],
      [null, "ffffffffffffffff"],
    ],
  ],
].map(([native, type, typeInfo, values]) => ({
  native,
  columns: { v: type.nullable() },
  typeInfo: typeInfo.replaceAll(" ", ""),
  data: values.map(([v]) => ({ v })),
  hex: values.map(([, hex]) => hex.replaceAll(" ", "")),
  type,
}));
