import { type ColumnType, describeType, type Schema } from "../../../dsl/columns/column-type.js";
import type { FieldWidth } from "../../../dsl/endpoints/flat-file-spec.js";
import { CompileError } from "../../../dsl/errors.js";
import { binaryCodecOf } from "../../../runtime/connectors/flat/binary-fields.js";
import type { FixedDialect, FixedField } from "../../../runtime/plan/flat-file.js";
import { NUMBERS } from "../../../runtime/values/codecs.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import type { Given, Role } from "../connector-settings.js";
import { refuseUnknownOptions } from "../options.js";
import { rowDelimiterOf } from "./delimited-dialects.js";
import { byColumn } from "./field-rules.js";

const WIDEST = 2 ** 24;
const BINARY_FORMS = ["packed", "littleEndian", "bigEndian", "raw"];

const isCount = (given: unknown, least: number): given is number =>
  Number.isInteger(given) && (given as number) >= least && (given as number) <= WIDEST;

function refuseField(column: string, complaint: string, hint: string): never {
  throw new CompileError({ code: "invalid_option", reason: `The field ${JSON.stringify(column)} ${complaint}.`, hint });
}

export function fixedDialect(given: Given, columns: Schema, role: Role, encoding: string | undefined): FixedDialect {
  const widths = byColumn("widths", given.widths, columns);
  let used = 0;
  const fields = columns.map(({ name, type }, index) => {
    const entry = widths.get(name);
    const stated = (typeof entry === "object" && entry !== null ? entry : { width: entry }) as FieldWidth;
    if (stated.width === "rest" && index < columns.length - 1) {
      refuseField(name, "takes the rest of the row, and is not the last", "Declare the columns in the file's order.");
    }
    const field = fieldOf(name, type, stated, used, given.pad);
    used += field.gap + (field.width ?? 0);
    const keepsPadding = role === "source" && given.trim === false && type.kind === "string";
    return keepsPadding ? { ...field, strips: "neither" as const } : field;
  });

  const isRagged = fields.at(-1)?.width === undefined;
  const { rowWidth = used, widthsIn } = given;
  if (!isCount(rowWidth, used) || (isRagged && rowWidth !== used)) {
    throw invalidOption(
      "rowWidth",
      rowWidth,
      `Give a whole number from ${used} to ${WIDEST}, and none for ragged rows.`,
    );
  }
  const isBinary = fields.some(({ binary }) => binary !== undefined);
  const stated = widthsIn ?? (isBinary ? "bytes" : encoding === undefined ? undefined : "characters");
  if (stated !== "bytes" && (isBinary || (stated !== undefined && stated !== "characters"))) {
    throw invalidOption("widthsIn", widthsIn, 'Give "bytes", or "characters" if no field is binary.');
  }
  if (stated === "bytes" && /^(utf-?(16|32)|ucs)/i.test(encoding ?? "")) {
    throw invalidOption("encoding", encoding, "Widths in this encoding count characters, and no field can be binary.");
  }
  if (isBinary && (isRagged || given.rowDelimiter === undefined || given.header)) {
    const reason = "Binary fields can hold any byte, so rows with them need a known width and a known end.";
    const hint = 'Give every field a width, set rowDelimiter ("" if there is none), and leave out header.';
    throw new CompileError({ code: "invalid_option", reason, hint });
  }
  const rowDelimiter = rowDelimiterOf(given, role, isBinary, isRagged ? 1 : 0) ?? (isBinary ? "\n" : undefined);
  return { kind: "fixed", fields, rowWidth, rowDelimiter, unit: stated ?? "assumed" };
}

function fieldOf(name: string, type: ColumnType, stated: FieldWidth, used: number, filePad: unknown): FixedField {
  refuseUnknownOptions(stated, ["width", "start", "align", "pad", "binary"]);
  const isNumber = NUMBERS.includes(type.kind);
  const { start = used + 1, binary, align = isNumber ? "right" : "left" } = stated;
  const width = stated.width === "rest" ? undefined : stated.width;
  if (stated.width !== "rest" && !isCount(width, 1)) {
    refuseField(name, "has no width", `In widths, give it a whole number from 1 to ${WIDEST}, or "rest".`);
  }
  if (!isCount(start, used + 1)) {
    refuseField(
      name,
      `cannot start before ${used + 1}`,
      "Declare the columns in the file's order. The first place is 1.",
    );
  }
  if (align !== "left" && align !== "right") throw invalidOption("align", align, 'Give "left" or "right".');
  const gap = start - 1 - used;
  if (binary !== undefined) {
    if (!BINARY_FORMS.includes(binary))
      throw invalidOption("binary", binary, `Give one of ${BINARY_FORMS.join(", ")}.`);
    if (binaryCodecOf(type, binary, width ?? Infinity))
      return { gap, width, align, pad: " ", strips: "neither", binary };
    const hint =
      "Packed is for integers and decimals, a byte order for those and floats of their own size, raw for bytes.";
    refuseField(name, `is a ${describeType(type)}, which cannot be ${binary} at its width`, hint);
  }

  // Zeros can be dropped from nothing but the front of a number.
  const takesZeros = isNumber && align === "right";
  const pad = stated.pad ?? (filePad === "0" && !takesZeros ? undefined : filePad) ?? " ";
  if (
    typeof pad !== "string" ||
    (!(/^[\0\t -~]$/.test(pad) && /^[^a-z\d]$/i.test(pad)) && !(pad === "0" && takesZeros))
  ) {
    throw invalidOption("pad", pad, 'Give an ASCII sign or space, or "0" for a number that is aligned right.');
  }
  if (type.kind !== "string" && /[-+.,]/.test(pad)) throw invalidOption("pad", pad, "It could be part of a value.");
  const side = align === "left" ? "end" : "start";
  const keepsAll = pad === "0" || (width === undefined && type.kind === "string");
  return {
    gap,
    width,
    align,
    pad,
    strips: keepsAll ? "neither" : pad === " " && type.kind !== "string" ? "both" : side,
  };
}
