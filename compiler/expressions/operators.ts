// Each operator's rules for its operands, and its code.
import {
  byteWidthOf,
  type DataType,
  describeDataType,
  familyOf,
  isExact,
  isInteger,
  isNumber,
  isTemporal,
  isUnsigned,
  scaleOf,
  valueTypeOf,
} from "../../runtime/expressions/data-types.js";
import { rangeOfExact } from "../../runtime/expressions/numbers.js";
import { type Code, code } from "../codegen/code.js";
import { type Place, typeError } from "./expression-error.js";
import { fold } from "./fold.js";
import { implicitCast } from "./legal-casts.js";
import type { BinaryOperator, UnaryOperator } from "./parser.js";
import { arithmeticType, commonNumber, commonType, mismatch } from "./promotion.js";
import { BOOLEAN, call, calling, type Host, madeFor, operation, TEXT, type Term, type Writer } from "./term.js";

const SYMBOLS = {
  "+": code`+`,
  "-": code`-`,
  "*": code`*`,
  "/": code`/`,
  "&": code`&`,
  "|": code`|`,
  "^": code`^`,
  "==": code`===`,
  "!=": code`!==`,
  "<": code`<`,
  ">": code`>`,
  "<=": code`<=`,
  ">=": code`>=`,
};

type Comparison = "==" | "!=" | "<" | ">" | "<=" | ">=";

/** Refuses an operand whose type does not pass a test. */
export function need(
  term: Term,
  passes: (type: DataType) => boolean,
  subject: string,
  noun: string,
  hint: string,
): void {
  if (!passes(term.type)) typeError(`${subject} needs ${noun}, not ${describeDataType(term.type)}.`, term.place, hint);
}

function needBoolean(term: Term, symbol: string): void {
  need(
    term,
    ({ name }) => name === "DT_BOOL",
    symbol,
    "a Boolean",
    "Compare it with something, or cast it to DT_BOOL.",
  );
}

function needNumber(term: Term, symbol: string): void {
  need(
    term,
    isNumber,
    symbol,
    "a number",
    isTemporal(term.type) ? "Use DATEADD or DATEDIFF." : "Cast it, as with (DT_I4).",
  );
}

function needInteger(term: Term, symbol: string): void {
  need(
    term,
    isInteger,
    symbol,
    "an integer",
    term.type.name === "DT_BOOL" ? "For Booleans, use &&, || and !." : "Cast it, as with (DT_I8).",
  );
}

/** Passes a number that fits its type. */
export function checked(host: Host, type: DataType, value: Code): Code {
  return code`${madeFor(host, isExact(type) ? "exactCheckOf" : "floatCheckOf", type)}(${value})`;
}

export function unary(operator: UnaryOperator, operand: Term, place: Place): Term {
  const { type } = operand;
  const of = (write: Writer) => operation(type, [operand], place, write);
  if (operator === "!") {
    needBoolean(operand, "!");
    return of(([value]) => code`!${value}`);
  }
  if (operator === "~") {
    needInteger(operand, "~");
    // The complement is the greatest value less this one, or for a signed type -1 less this one.
    const top = isUnsigned(type) ? rangeOfExact(type)[1] : -1;
    return of(([value], host) =>
      call(host, "addUnits", typeof top === "number" ? top : code`BigInt(${String(top)})`, value, 0, -1),
    );
  }
  needNumber(operand, "-");
  need(operand, () => !isUnsigned(type), "-", "a signed number", "Cast it, as with (DT_I8).");
  return of(([value], host) =>
    isExact(type) ? checked(host, type, call(host, "negateUnits", value)) : code`0 - ${value}`,
  );
}

export function binary(operator: BinaryOperator, left: Term, right: Term, symbol: Place, place: Place): Term {
  const operands = [left, right];
  switch (operator) {
    case "&&":
    case "||":
      for (const operand of operands) needBoolean(operand, operator);
      return {
        kind: operator === "&&" ? "and" : "or",
        type: BOOLEAN,
        nullable: left.nullable || right.nullable,
        operands,
        place,
      };
    case "&":
    case "|":
    case "^":
      return bitwise(operator, left, right, symbol, place);
    case "%":
      for (const operand of operands) needInteger(operand, operator);
      return operation(commonNumber(left.type, right.type, symbol), operands, place, ([a, b], host) =>
        call(host, "remainder", a, call(host, "divisor", b)),
      );
    case "+":
    case "-":
    case "*":
    case "/":
      return arithmetic(operator, left, right, symbol, place);
    default:
      return comparison(operator, left, right, symbol, place);
  }
}

export function conditional([condition, whenTrue, whenFalse]: readonly Term[], symbol: Place, place: Place): Term {
  needBoolean(condition, "?");
  const type = commonType(whenTrue.type, whenFalse.type, symbol);
  const operands = [condition, implicitCast(whenTrue, type), implicitCast(whenFalse, type)];
  return { kind: "choose", type, nullable: operands.some(({ nullable }) => nullable), operands, place };
}

function arithmetic(operator: "+" | "-" | "*" | "/", left: Term, right: Term, symbol: Place, place: Place): Term {
  const texts = [left, right].filter(({ type }) => familyOf(type) === "string");
  if (operator === "+" && texts.length === 1) mismatch(left.type, right.type, symbol);
  if (operator === "+" && texts.length === 2) return operation(TEXT, texts, place, calling("concatenate"));
  for (const operand of [left, right]) needNumber(operand, operator);
  const type = arithmeticType(operator, left.type, right.type, symbol);
  const [leftScale, rightScale, scale] = [left.type, right.type, type].map(scaleOf);

  function exact(a: Code, b: Code, host: Host): Code {
    if (operator === "/") {
      const places = scale + rightScale - leftScale;
      return type.name === "DT_CY"
        ? call(host, "roundedDivision", a, b, places, "half even")
        : call(host, "divideUnits", a, b, places);
    }
    if (operator !== "*") return call(host, "addUnits", a, b, leftScale - rightScale, operator === "+" ? 1 : -1);
    const product = call(host, "multiplyUnits", a, b);
    if (leftScale + rightScale === scale) return product;
    return call(
      host,
      "rescale",
      product,
      leftScale + rightScale,
      scale,
      type.name === "DT_CY" ? "half even" : "half away",
    );
  }

  const operands = isExact(type) ? [left, right] : [implicitCast(left, type), implicitCast(right, type)];
  return operation(type, operands, place, ([a, given], host) => {
    const b = operator === "/" ? call(host, "divisor", given) : given;
    return checked(host, type, isExact(type) ? exact(a, b, host) : code`${a} ${SYMBOLS[operator]} ${b}`);
  });
}

function bitwise(operator: "&" | "|" | "^", left: Term, right: Term, symbol: Place, place: Place): Term {
  for (const operand of [left, right]) needInteger(operand, operator);
  if (isUnsigned(left.type) !== isUnsigned(right.type)) {
    typeError(
      `${operator} needs both sides signed or both unsigned.`,
      symbol,
      "Cast one side, or end a literal with U.",
    );
  }
  const type = commonNumber(left.type, right.type, symbol);
  return operation(type, [left, right], place, ([a, b], host) => {
    if (byteWidthOf(type) === 8) return call(host, "bitwise", operator, a, b);
    return isUnsigned(type) ? code`(${a} ${SYMBOLS[operator]} ${b}) >>> 0` : code`${a} ${SYMBOLS[operator]} ${b}`;
  });
}

/** A date or a timestamp as a timestamp in UTC. */
export function inUtc(host: Host, type: DataType, value: Code): Code {
  if (type.name === "DT_DBDATE") return call(host, "midnightOf", value);
  return type.name === "DT_DBTIMESTAMPOFFSET" ? call(host, "inUtc", value) : value;
}

function comparison(operator: Comparison, left: Term, right: Term, symbol: Place, place: Place): Term {
  const common = commonType(left.type, right.type, symbol);
  const family = familyOf(common);
  const sign = SYMBOLS[operator];
  const isEquality = operator === "==" || operator === "!=";
  const by = (order: Writer) =>
    operation(BOOLEAN, [left, right], place, (values, host) => code`${order(values, host)} ${sign} 0`);
  const directly = (operands: Term[]) => operation(BOOLEAN, operands, place, ([a, b]) => code`${a} ${sign} ${b}`);

  if (family === "float") return directly([implicitCast(left, common), implicitCast(right, common)]);
  const gap = scaleOf(left.type) - scaleOf(right.type);
  if (isExact(common) && gap !== 0) return by(([a, b], host) => call(host, "compareUnits", a, b, gap));
  if (isExact(common) || family === "time" || common.name === "DT_DBDATE") return directly([left, right]);
  if (family === "date")
    return by(([a, b], host) => call(host, "compareStamps", inUtc(host, left.type, a), inUtc(host, right.type, b)));
  if (family === "string" && !isEquality) {
    return by(([a, b], host) => code`${host.constant("order", call(host, "linguisticOrder"))}(${a}, ${b})`);
  }
  if (!isEquality) typeError(`${describeDataType(common)} has no order.`, symbol, "Use == or !=, or cast both sides.");
  const same =
    valueTypeOf(common).kind === "bytes"
      ? operation(BOOLEAN, [left, right], place, calling("sameBytes"))
      : sameText(left, right, place);
  if (same === undefined) return directly([left, right]);
  return operator === "==" ? same : unary("!", same, place);
}

function sameText(left: Term, right: Term, place: Place): Term | undefined {
  const [column, given] = left.kind === "column" ? [left, right] : [right, left];
  if (column.kind !== "column" || familyOf(column.type) !== "string") return undefined;
  const other = fold(given);
  if (other.kind !== "literal" || typeof other.value !== "string" || !other.value.isWellFormed()) return undefined;
  return {
    kind: "sameText",
    name: column.name,
    text: other.value,
    type: BOOLEAN,
    nullable: column.nullable,
    operands: [],
    place,
  };
}
