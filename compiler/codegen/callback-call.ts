import type { ColumnType, Kind } from "../../dsl/columns/column-type.js";
import { MEMO_LIMIT } from "../../runtime/memory/memo.js";
import { storageOf } from "../../runtime/values/codec.js";
import type { Step } from "../graph/graph.js";
import { recipeCall } from "../recipes/recipe-code.js";
import { computedFrom, computedNull } from "../scalars/computed.js";
import { hashKey, type KeyPart, keyInPlace, keyPartOf } from "../scalars/keys.js";
import { boxed, codecMethod, decoded, lengthOf } from "../scalars/scalar-table.js";
import { type Code, code, functionText, join, objectLiteral } from "./code.js";
import { expressionResult } from "./expression-call.js";
import { columnOf, type Row, type Value } from "./row.js";
import { type SegmentBuilder, termsOf } from "./segment-builder.js";

const AS_OBJECTS: readonly Kind[] = ["decimal", "date", "time", "timestamp", "timestampOffset"];

/**
 * Code that runs one of a step's expressions, or calls a callback with just the columns that it reads. It gives the
 * checked result: a boolean for a condition, otherwise what a computed variable holds. It throws for a bad row.
 */
export function callbackCall(segment: SegmentBuilder, step: Step, index: number, row: Row, type?: ColumnType): Code {
  const { recipe } = step.calls[index];
  const call = plainCall(segment, step, index, row, type);
  return recipe === undefined ? call : recipeCall(segment, recipe, row, type, call);
}

function plainCall(segment: SegmentBuilder, step: Step, index: number, row: Row, type?: ColumnType): Code {
  const {
    analysis: { reads, text },
    expression,
  } = step.behavior.callbacks[index];
  const { closureReason, cache } = step.calls[index];
  const using = segment.sharedConstant("using", code`${segment.use("usingOf")}(${step.id})`);

  const decodings = new Map<string, Code>();
  function decode(name: string): Code {
    const value = columnOf(row, name);
    const plain = decoded(segment, value);
    if (value.type.kind !== "string" || value.span === undefined) return plain;
    // A closure may keep its strings, as a dictionary does.
    const once =
      closureReason === undefined
        ? code`${segment.use("decodeBriefly")}(${value.span.start}, ${value.span.end})`
        : plain;
    if (!cache?.strings) return once;
    const decoding =
      decodings.get(name) ??
      cached(
        segment,
        name,
        [{ value, marksNull: false }],
        { compute: plain, computeOnce: once },
        cache.capacity,
        false,
      );
    decodings.set(name, decoding);
    return decoding;
  }

  function functionResult(): Code {
    const callback = segment.constant(
      "callback",
      closureReason === undefined
        ? functionText(text as string)
        : code`${segment.use("closures")}[${step.id}][${index}]`,
    );
    const literal = objectLiteral(reads.map((name) => [name, boxed(segment, columnOf(row, name), decode(name))]));
    return code`const result = ${callback}(${literal}, ${using});`;
  }

  const call = expression
    ? expressionResult(segment, expression.term, { row, using, decode, isCondition: type === undefined })
    : functionResult();
  const makesObjects = !expression && reads.some((name) => AS_OBJECTS.includes(columnOf(row, name).type.kind));
  const compute = segment.outline(
    "compute",
    code`${makesObjects ? keptApart(segment) : code``}${call}\nreturn ${checkedResult(segment, type)};`,
  );
  if (!cache?.results) return compute;
  const key = reads.map((name): Value => columnOf(row, name)).map(keyPartOf);
  return cached(
    segment,
    "cached",
    key,
    { compute, computeOnce: compute },
    cache.capacity,
    type !== undefined && storageOf(type) === "span",
  );
}

/**
 * V8 does without a Decimal or a date only if all that touches it is inlined, and the row loop's budget for inlining often
 * runs out halfway. A function of over 460 bytes of bytecode is never inlined, and so has a budget of its own. Nested
 * destructuring is the shortest way to write that many.
 */
function keptApart(segment: SegmentBuilder): Code {
  return code`if (${segment.use("allocated")}[0] < 0) [[[[[]]]]] = []; // Never runs. It keeps this from being inlined.\n`;
}

function checkedResult(segment: SegmentBuilder, type: ColumnType | undefined): Code {
  if (type === undefined) return code`${segment.use("acceptCondition")}(result)`;
  const present = computedFrom(segment, type, code`${codecMethod(segment, type, "accept")}(result)`);
  return type.nullable ? code`result === null || result === undefined ? ${computedNull(type)} : ${present}` : present;
}

/**
 * A call that gives `compute`'s result, and evaluates it only for a key that it has not seen lately. `computeOnce` gives
 * the same, where it will not be remembered.
 */
function cached(
  segment: SegmentBuilder,
  hint: string,
  parts: readonly KeyPart[],
  { compute, computeOnce }: Record<"compute" | "computeOnce", Code>,
  capacity: number,
  isCounted: boolean,
): Code {
  const memo = segment.constant("memo", code`${segment.use("newMemo")}(${capacity})`);
  const inPlace = keyInPlace(parts);
  const key = hashKey(segment, parts);
  const size = inPlace ? lengthOf(inPlace) : join(termsOf(key.bounds), " + ");
  const makeKey = inPlace
    ? [code`const start = ${inPlace.start}, end = ${inPlace.end};`]
    : [code`const start = ${memo}.key;`, code`let end = start;`, ...key.write(code`end`)];
  const remember = isCounted ? code`rememberBytes` : code`remember`;
  return segment.outline(
    hint,
    code`if (!${memo}.active || ${size} > ${MEMO_LIMIT}) return ${computeOnce};
      ${makeKey}
      ${memo}.lookups++;
      const entry = ${segment.use("findRecord")}(${memo}.table, start, end);
      return entry !== 0 ? ${memo}.results[${segment.use("i32")}[entry >> 2]] : ${memo}.${remember}(start, end, ${compute});`,
  );
}
