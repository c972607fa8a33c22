import { isInstance } from "../../dsl/values/is-instance.js";
import { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import { PlainDate } from "../../dsl/values/plain-date.js";
import { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import { PlainTime } from "../../dsl/values/plain-time.js";
import type { Codec, Scalar } from "./codec.js";
import { refuseText, refuseType } from "./problem.js";

interface TemporalClass<Value> {
  new (...args: never[]): Value;
  parse(text: string): Value | undefined;
}

const CLASSES = { date: PlainDate, time: PlainTime, timestamp: PlainDateTime, timestampOffset: OffsetDateTime };

function hintFor(text: string, example: string): string {
  const kind = Object.entries(CLASSES).find(([, Class]) => Class.parse(text) !== undefined)?.[0];
  if (kind !== undefined) return `Declare the column t.${kind}(), which reads this value.`;
  if (text.replace(/\d/g, "0") === example.replace(/\d/g, "0")) return "The form is right, but a part is out of range.";
  return "Correct the value, or read it as t.string() and convert it with a format.";
}

function temporalCodec<Value, S extends Scalar>(
  Class: TemporalClass<Value>,
  noun: string,
  example: string,
  unbox: (value: Value) => S,
  box: (scalar: S) => Value,
): Codec<S> {
  const parse = (text: string) =>
    unbox(Class.parse(text) ?? refuseText(text, `is not ${noun} written like ${example}`, hintFor(text, example)));
  return {
    parse,
    accept(value) {
      if (isInstance(value, Class)) return unbox(value);
      return typeof value === "string" ? parse(value) : refuseType(value, noun, `Give text such as "${example}".`);
    },
    box,
    format: (scalar) => String(box(scalar)),
  };
}

const identity = <T>(value: T): T => value;

export const dateCodec = () =>
  temporalCodec(
    PlainDate,
    "a date",
    "2024-03-10",
    (date) => date.epochDay,
    (day: number) => new PlainDate(day | 0),
  );

export const timeCodec = () =>
  temporalCodec(
    PlainTime,
    "a time",
    "02:30:00",
    (time) => time.ticks,
    (ticks: number) => new PlainTime(ticks),
  );

export const timestampCodec = () =>
  temporalCodec<PlainDateTime, PlainDateTime>(PlainDateTime, "a timestamp", "2024-03-10 02:30:00", identity, identity);

export const timestampOffsetCodec = () =>
  temporalCodec<OffsetDateTime, OffsetDateTime>(
    OffsetDateTime,
    "a timestamp with an offset",
    "2024-03-10 02:30:00+01:00",
    identity,
    identity,
  );
