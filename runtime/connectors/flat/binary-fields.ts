// Fields of a fixed-width file that hold a value's bytes, and not its text.
import { type ColumnType, scaleOf } from "../../../dsl/columns/column-type.js";
import { formatUnits } from "../../../dsl/values/decimal-text.js";
import { normalizeUnits } from "../../../dsl/values/units.js";
import type { BinaryForm } from "../../plan/flat-file.js";
import type { Scalar } from "../../values/codec.js";
import { codecOf, EXACT_NUMBERS } from "../../values/codecs.js";
import { refuse } from "../../values/problem.js";

interface BinaryCodec {
  read(bytes: Buffer): Scalar;
  write(value: Scalar): Buffer;
}

/** Undefined if a column of this type cannot be in this form at this width. */
export function binaryCodecOf(type: ColumnType, form: BinaryForm, width: number): BinaryCodec | undefined {
  if (form === "raw") return type.kind === "bytes" ? rawBytes(width) : undefined;
  const isExact = EXACT_NUMBERS.includes(type.kind);
  if (form === "packed") return isExact && width <= 20 ? packedDecimal(type, width) : undefined;
  const isFloat = type.kind === "float" && width === (type.bits ?? 64) / 8;
  const codec = isFloat ? float(width) : isExact && width <= 16 ? integer(type, width) : undefined;
  if (codec === undefined || form === "bigEndian") return codec;
  return { read: (bytes) => codec.read(Buffer.from(bytes).reverse()), write: (value) => codec.write(value).reverse() };
}

const isUnsigned = (type: ColumnType) => "unsigned" in type && type.unsigned;

/** A decimal's point is implied by its column's scale. */
function fromUnits(type: ColumnType): (units: bigint) => Scalar {
  const { parse } = codecOf(type);
  return (units) => parse(formatUnits(normalizeUnits(units), scaleOf(type)));
}

function refuseWidth(type: ColumnType, value: Scalar, width: number): never {
  refuse("out_of_range", codecOf(type).format(value), `does not fit a binary field of width ${width}`, "Widen it.");
}

/** Two digits a byte, and last a sign: B and D are minus, and A, C, E and F are plus. */
function packedDecimal(type: ColumnType, width: number): BinaryCodec {
  const valueOfUnits = fromUnits(type);
  const plus = isUnsigned(type) ? "f" : "c";
  return {
    read(bytes) {
      const hex = bytes.toString("hex");
      if (!/^\d+[a-f]$/.test(hex)) refuse("invalid_value", `0x${hex}`, "is not a packed decimal", "Check the widths.");
      return valueOfUnits(BigInt(hex.slice(0, -1)) * (/[bd]$/.test(hex) ? -1n : 1n));
    },
    write(value) {
      const units = BigInt(value as number | bigint);
      const hex = (units < 0n ? `${-units}d` : `${units}${plus}`).padStart(2 * width, "0");
      return hex.length > 2 * width ? refuseWidth(type, value, width) : Buffer.from(hex, "hex");
    },
  };
}

function integer(type: ColumnType, width: number): BinaryCodec {
  const valueOfUnits = fromUnits(type);
  const wrapped = isUnsigned(type) ? BigInt.asUintN : BigInt.asIntN;
  return {
    read: (bytes) => valueOfUnits(wrapped(8 * width, BigInt(`0x${bytes.toString("hex")}`))),
    write(value) {
      const units = BigInt(value as number | bigint);
      if (wrapped(8 * width, units) !== units) refuseWidth(type, value, width);
      const hex = BigInt.asUintN(8 * width, units).toString(16);
      return Buffer.from(hex.padStart(2 * width, "0"), "hex");
    },
  };
}

function float(width: number): BinaryCodec {
  return {
    read: (bytes) => (width === 4 ? bytes.readFloatBE() : bytes.readDoubleBE()),
    write(value) {
      const bytes = Buffer.alloc(width);
      bytes[width === 4 ? "writeFloatBE" : "writeDoubleBE"](value as number);
      return bytes;
    },
  };
}

function rawBytes(width: number): BinaryCodec {
  return {
    read: (bytes) => Uint8Array.from(bytes),
    write(value) {
      const bytes = Buffer.from(value as Uint8Array);
      return bytes.length === width ? bytes : refuse("invalid_value", bytes, `do not fill a field of width ${width}`);
    },
  };
}
