import { scaleOf } from "../../dsl/columns/column-type.js";
import { emitHashKey, hashKey, type KeyPart, keyInPlace } from "../scalars/keys.js";
import { type Code, code, join } from "./code.js";
import type { Guard, SpanCode } from "./row.js";
import { INDEX, type SegmentBuilder, termsOf } from "./segment-builder.js";

const MOST_PARTS_AHEAD = 8;

interface TableProbe {
  readonly table: Code;
  readonly parts: readonly KeyPart[];
  /** The variable that gets the record, or 0. */
  readonly record: Code;
  readonly probesAhead: boolean;
  /** If later keys may be made of this record's columns: a record to read them from when there is none. */
  readonly standIn?: Code;
}

/** Adds the statements that find a row's record in a table. The key is in memory for the rows that have none. */
export function emitProbe(segment: SegmentBuilder, guard: Guard, probe: TableProbe): SpanCode {
  let unfound = guard;
  const found = probe.probesAhead ? lookAhead(segment, guard, probe) : undefined;
  if (found !== undefined) {
    unfound = segment.variable("unfound", false);
    segment.add(guard, code`${probe.record} = ${found};`, code`${unfound} = ${probe.record} === 0;`);
  }
  const key = emitHashKey(segment, unfound, probe.parts);
  segment.add(unfound, code`${probe.record} = ${segment.use("findRecord")}(${probe.table}, ${key.start}, ${key.end});`);
  return key;
}

/** Adds a loop that finds the slice's records early, if the key allows it, and gives the current row's. */
function lookAhead(
  segment: SegmentBuilder,
  guard: Guard,
  { table, parts, record, standIn }: TableProbe,
): Code | undefined {
  // The loop also sees rejected and null values, whose slots hold anything. These two cannot cope with that.
  const isFragile = ({ value: { type }, scale = scaleOf(type) }: KeyPart) =>
    type.kind === "bytes" || scale !== scaleOf(type);
  if (parts.length === 0 || parts.length > MOST_PARTS_AHEAD || parts.some(isFragile)) return undefined;
  const inPlace = keyInPlace(parts);
  const key = hashKey(segment, parts);
  const makeKey = inPlace
    ? code`const start = ${inPlace.start}, at = ${inPlace.end};`
    : code`const start = ${segment.use("scratch")}.reserve(${join(termsOf(key.bounds), " + ")});
        let at = start;
        ${key.write(code`at`)}
        ${segment.use("scratch")}.keep(at);`;
  const guesses = segment.guessesFor(makeKey);
  if (guesses === undefined) return undefined;
  const declarations = guesses.map(({ variable, value }) => code`const ${variable} = ${value};`);

  const ahead = segment.constant("ahead", code`${segment.use("newLookAhead")}()`);
  const [keys, results] = [
    segment.constant("keys", code`${ahead}.keys`),
    segment.constant("found", code`${ahead}.found`),
  ];
  const found = code`${results}[${INDEX}]`;
  segment.addLookAhead(
    {
      // Where a filter drops most rows, it is cheaper to probe for just the rest.
      before: code`if (4 * ${segment.counterOf(guard)} < ${segment.counterOf(undefined)}) return ${ahead}.skip();`,
      each: code`${[...declarations, makeKey]}\n${keys}[2 * ${INDEX}] = start;\n${keys}[2 * ${INDEX} + 1] = at;`,
      after: code`${ahead}.find(${table}, ${INDEX});`,
    },
    standIn && { variable: record, value: code`(${found} || ${standIn})` },
  );
  // A record found with a key made from a wrong guess is not this row's.
  const misses = guesses.map(({ variable, value }) => code`${variable} !== ${value}`);
  return misses.length === 0 ? found : code`${join(misses, " || ")} ? 0 : ${found}`;
}
