import type { ValueType } from "../../dsl/columns/column-type.js";
import type { Scalar } from "../values/codec.js";
import { type Converter, castOf, codecOf, parserOf } from "../values/codecs.js";
import { refuse } from "../values/problem.js";
import { UUID_BYTES } from "../values/uuid-bytes.js";
import { booleanReader, booleanWriter } from "./boolean-words.js";
import { type ConversionPlan, refuseIdleOption, refusePair } from "./conversion-plan.js";
import { knownLocale } from "./locale.js";
import { isMoment, momentConversion } from "./moment-conversion.js";
import { isNumber, numberParser, numberToBoolean, numberToNumber } from "./number-conversion.js";
import { numberReader } from "./number-reader.js";
import { numberWriter } from "./number-writer.js";
import { standardReader, standardWriter } from "./ssis/standard-text.js";
import { isTypeFormat } from "./ssis/type-format.js";

/** Converts a scalar that is not null, or throws a Problem. A plan that makes no sense is a CompileError. */
export function conversionOf(plan: ConversionPlan): Converter<Scalar> {
  const { from, to } = plan;
  const convert = to.kind === "string" ? toText(plan) : from.kind === "string" ? fromText(plan) : betweenValues(plan);
  checkOptions(plan);
  return convert as Converter<Scalar>;
}

function toText(plan: ConversionPlan): Converter<never> {
  const { from, to, shortening } = plan;
  const { parse: fitted } = codecOf(shortening === "cut" ? ({ ...to, onTruncate: "cut" } as ValueType) : to);
  const write = writerOf(plan, codecOf(from).format);
  return (scalar) => fitted(write(scalar) as string);
}

function writerOf(plan: ConversionPlan, canonical: (scalar: Scalar) => string): Converter<never> {
  const { from, format, locale } = plan;
  if (isTypeFormat(format) && from.kind !== "string") return standardWriter(format, plan);
  if (isMoment(from) && (format ?? locale) !== undefined) return momentConversion(plan);
  if (isMoment(from) && plan.offsetMinutes !== undefined) {
    const to = { kind: "timestampOffset", nullable: false } as const;
    const move = momentConversion({ ...plan, to });
    return (scalar) => String(move(scalar));
  }
  if (from.kind === "boolean" && format !== undefined) return booleanWriter(format);
  if (!isNumber(from) || (format ?? locale) === undefined) return canonical;
  const write = numberWriter(plan, plan.shortening);
  return (scalar) => write(canonical(scalar));
}

function fromText(plan: ConversionPlan): Converter<string> {
  if (isTypeFormat(plan.format)) return standardReader(plan.format, plan);
  const parse = parserOf(plan.to);
  const read = readerOf(plan);
  if (read === undefined) return parse;
  return (given) => {
    const text = given.trim();
    return text === "" ? parse(given) : read(text);
  };
}

/** Undefined where the type's own parser does it all. */
function readerOf(plan: ConversionPlan): Converter<string> | undefined {
  const { to, format, locale } = plan;
  if (isMoment(to)) return momentConversion(plan);
  if (to.kind === "boolean" && format !== undefined) return booleanReader(format);
  if (!isNumber(to)) return undefined;
  const parse = numberParser(to, plan.shortening);
  if ((format ?? locale) === undefined) return parse;
  const read = numberReader(plan);
  return (text) => parse(read(text), text);
}

function betweenValues(plan: ConversionPlan): Converter<never> {
  const { from, to, shortening } = plan;
  if (isMoment(from) && isMoment(to)) return momentConversion({ ...plan, format: undefined, locale: undefined });
  if (isNumber(from) && isNumber(to)) return numberToNumber(from, to, shortening);
  if (isNumber(from) && to.kind === "boolean") return numberToBoolean(from);
  if (from.kind === "boolean" && isNumber(to)) return numberToNumber({ kind: "int" }, to, shortening);
  if (from.kind === to.kind) return castOf(from, to);
  if (from.kind === "uuid" && to.kind === "bytes")
    return (uuid: string) => Buffer.from(uuid.replaceAll("-", ""), "hex");
  if (from.kind === "bytes" && to.kind === "uuid") return uuidOf;
  const hint = [from, to].some(isMoment)
    ? 'Go by way of t.string() with a format such as "yyyyMMdd", or derive the value.'
    : "Derive the value instead.";
  refusePair(plan, hint);
}

function uuidOf(bytes: Uint8Array): string {
  if (bytes.length !== UUID_BYTES) refuse("invalid_value", bytes, "are not a UUID", `A UUID has ${UUID_BYTES} bytes.`);
  return Buffer.from(bytes)
    .toString("hex")
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

function checkOptions(plan: ConversionPlan): void {
  const { from, to, format } = plan;
  /** The type that is read from text, or written as text. */
  const written = from.kind === "string" ? to : to.kind === "string" ? from : undefined;
  const isStandard = isTypeFormat(format) && written?.kind !== "string";
  const isLocal = written !== undefined && (isStandard || isNumber(written) || isMoment(written));
  if (format !== undefined && !isLocal && written?.kind !== "boolean") {
    refuseIdleOption(plan, "format", "reading or writing the text of numbers, dates, times and booleans");
  }
  if (plan.locale !== undefined && !isLocal) {
    refuseIdleOption(plan, "locale", "reading or writing the text of numbers, dates and times");
  }
  if (plan.locale !== undefined) knownLocale(plan.locale);
  const hasMoment = isMoment(from) || isMoment(to);
  if (plan.offsetMinutes !== undefined && !hasMoment) refuseIdleOption(plan, "offset", "timestamps");
  if (plan.offsetMinutes !== undefined && isStandard) refuseIdleOption(plan, "offset", "formats that are patterns");
  if (plan.twoDigitYearMax !== undefined && (!hasMoment || format === undefined)) {
    refuseIdleOption(plan, "twoDigitYearMax", "a format with yy");
  }
  if (plan.shortening === "round" && !isNumber(to) && !(isNumber(from) && format !== undefined)) {
    refuseIdleOption(plan, 'onTruncation: "round"', 'numbers. Anything else can be "cut"');
  }
}
