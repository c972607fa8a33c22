// An expression compiles to { type, nullable, slots, get(frame) }. A frame holds a row for each source in scope, by
// slot, and `slots` lists those that the expression reads. A scope is { context, sources, outer, used, ... }.

import { sqlError, unsupported } from "../errors.ts";
import { toBinary } from "./binary.ts";
import { AGGREGATES, FUNCTIONS } from "./functions.ts";
import { BIGINT, commonType, INT, isDecimal, MAX, TEXT, typeOf } from "./types.ts";
import { cast, compare, convert, keyOf, rescale } from "./values.ts";

/** A condition is true, false or null, and is not a value. */
const CONDITION = { name: "condition" };

export const same = (a, b) => a?.toLowerCase() === b?.toLowerCase();

function derive(type, inputs, get, nullable = true) {
  return { type, nullable, get, slots: [...new Set(inputs.flatMap(({ slots }) => slots))] };
}

/** Null if any input is. */
function strict(type, inputs, work) {
  return derive(type, inputs, (frame) => {
    const values = inputs.map((input) => input.get(frame));
    return values.includes(null) ? null : work(...values);
  });
}

/** Numbers meet without overflow, however many digits that takes. */
function comparable(values) {
  const common = values.map(({ type }) => type).reduce(commonType);
  const scale = Math.max(...values.map(({ type }) => (type.family === "exact" ? type.scale : 0)));
  const type = common.family === "exact" && !common.whole ? { ...typeOf("decimal"), precision: 80, scale } : common;
  keyOf(null, type);
  return values.map((value) => as(value, type));
}

function as(value, type) {
  return derive(type, [value], (frame) => convert(value.get(frame), value.type, type), value.nullable);
}

export function unified(values) {
  const type = values.map(({ type }) => type).reduce(commonType);
  return values.map((value) => as(value, type));
}

export function columnOf(source, at) {
  const { name, type, nullable, identity } = source.columns[at];
  const get = (frame) => frame[source.slot]?.[at] ?? null;
  return {
    name,
    type: { strength: 1, ...type },
    nullable: nullable || source.optional,
    identity,
    get,
    slots: [source.slot],
  };
}

function column({ path }, scope) {
  const [name, alias] = [path.at(-1), path.at(-2)];
  for (let level = scope; level; level = level.outer) {
    const found = level.sources
      .filter((source) => !alias || same(source.alias, alias))
      .flatMap((source) =>
        source.columns.flatMap((column, at) => (same(column.name, name) ? [columnOf(source, at)] : [])),
      );
    if (found.length > 1) throw sqlError(209, name);
    if (found.length === 0) continue;
    for (let inner = scope; inner !== level; inner = inner.outer) inner.used?.push(found[0]);
    return found[0];
  }
  throw sqlError(207, name);
}

function variable({ name }, { context }) {
  const { session } = context;
  if (name === "@@rowcount") return derive(INT, [], () => BigInt(session.rowCount), false);
  if (name === "@@trancount") return derive(INT, [], () => BigInt(session.transaction.depth), false);
  if (name === "@@spid") return derive(INT, [], () => BigInt(session.id), false);
  const found = context.variables.get(name);
  if (!found) throw sqlError(137, name);
  return derive(found.type, [], () => found.value);
}

const comparison = (accepts) => (node, scope) => {
  const sides = comparable(operands(node, scope));
  return {
    ...strict(CONDITION, sides, (a, b) => accepts(compare(a, b, sides[0].type))),
    sides: node.op === "=" && sides,
  };
};

/** AND, which one false decides, or OR, which one true decides. */
const logic = (decisive) => (node, scope) => {
  const tests = node.args.map((arg) => condition(arg, scope));
  const get = (frame) => {
    let result = !decisive;
    for (const test of tests) {
      const value = test.get(frame);
      if (value === decisive) return decisive;
      if (value === null) result = null;
    }
    return result;
  };
  return { ...derive(CONDITION, tests, get), parts: !decisive && tests };
};

/** Worked out once if it reads nothing from the frame. */
function cached(inputs, get) {
  let result = null;
  return inputs.some(({ slots }) => slots.length > 0) ? get : (frame) => (result ??= get(frame));
}

function membership(node, scope) {
  const query = node.query && scope.subquery(node.query, scope);
  const inner = query ? [derive(query.columns[0].type, [], (row) => row[0])] : [];
  const [subject, ...list] = comparable([...operands(node, scope), ...inner]);
  const inputs = query ? query.used : list;
  const keys = cached(inputs, (frame) => {
    const values = query ? query.run(frame).map(list[0].get) : list.map((item) => item.get(frame));
    return new Set(values.map((value) => keyOf(value, subject.type)));
  });
  return derive(CONDITION, [subject, ...inputs], (frame) => {
    const [key, set] = [keyOf(subject.get(frame), subject.type), keys(frame)];
    if (key !== null && set.has(key)) return true;
    return set.size > 0 && (key === null || set.has(null)) ? null : false;
  });
}

function like(node, scope) {
  const sides = operands(node, scope).map((side) => (side.type.family === "text" ? side : as(side, TEXT)));
  const { key } = sides[0].type.collation;
  return strict(CONDITION, sides, (text, pattern) => {
    if (pattern.includes("[")) throw unsupported("[ in LIKE");
    const source = key(pattern)
      .replace(/[$()*+.?\\^{|}]/g, "\\$&")
      .replaceAll("%", ".*")
      .replaceAll("_", ".");
    return new RegExp(`^${source}$`, "s").test(key(text));
  });
}

const ARITHMETIC = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
};

function arithmetic(node, scope) {
  const { op } = node;
  const sides = operands(node, scope);
  const [left, right] = unified(sides);
  const { type } = left;
  if (type.family === "text" && op === "+") {
    const length = sides[0].type.length + sides[1].type.length;
    return strict(
      typeOf(type.wide ? "nvarchar" : "varchar", length <= 4000 ? length : MAX),
      [left, right],
      ARITHMETIC[op],
    );
  }
  if (type.family !== "exact" && type.family !== "float") throw unsupported(`${op} on ${type.name}`);
  const work = (a, b) => {
    if ("/%".includes(op) && Number(b) === 0) throw sqlError(8134);
    return ARITHMETIC[op](a, b);
  };
  if (type.family === "float") return strict(type, [left, right], work);
  if (op === "/" && !type.whole) throw unsupported("division of decimals");
  // The scale is SQL Server's, but the precision is always 38.
  const scale = op === "*" ? (sides[0].type.scale ?? 0) + (sides[1].type.scale ?? 0) : type.scale;
  const result = isDecimal(type) ? typeOf(type.name, 38, scale) : type;
  return strict(result, [left, right], (a, b) => rescale(work(a, b), op === "*" ? type.scale * 2 : type.scale, result));
}

function call(node, scope) {
  const args = operands(node, scope);
  if (node.name === "coalesce" || node.name === "isnull") {
    const values =
      node.name === "isnull" && !args[0].type.untyped ? args.map((arg) => as(arg, args[0].type)) : unified(args);
    return derive(values[0].type, values, (frame) => values.reduce((found, value) => found ?? value.get(frame), null));
  }
  const types = args.map(({ type }) => type);
  if (AGGREGATES[node.name]) {
    scope.aggregates = true;
    const [type, work] = AGGREGATES[node.name](types[0], node.distinct);
    return derive(type, args, (frame) => work(frame.group.map(args[0].get).filter((value) => value !== null)));
  }
  if (!FUNCTIONS[node.name]) throw unsupported(`the function ${node.name}`);
  const [type, work] = FUNCTIONS[node.name](scope.context.session, ...types);
  return strict(type, args, work);
}

const NODES = {
  column,
  variable,
  call,
  like,
  in: membership,
  and: logic(false),
  or: logic(true),
  "=": comparison((order) => order === 0),
  "<>": comparison((order) => order !== 0),
  "!=": comparison((order) => order !== 0),
  "<": comparison((order) => order < 0),
  "<=": comparison((order) => order <= 0),
  ">": comparison((order) => order > 0),
  ">=": comparison((order) => order >= 0),
  ...Object.fromEntries(Object.keys(ARITHMETIC).map((op) => [op, arithmetic])),
  literal: ({ type, value }) => derive(type, [], () => value, value === null),
  not: (node, scope) => strict(CONDITION, [condition(node.args[0], scope)], (value) => !value),
  "is null"(node, scope) {
    const [value] = operands(node, scope);
    return derive(CONDITION, [value], (frame) => value.get(frame) === null);
  },
  negate(node, scope) {
    const [value] = operands(node, scope);
    return strict(value.type, [value], (number) => -number);
  },
  cast(node, scope) {
    const [value] = operands(node, scope);
    if (node.type.family === "binary") return strict(node.type, [value], toBinary(value.type, node.type));
    return strict(node.type, [value], (from) => cast(from, value.type, node.type));
  },
  collate(node, scope) {
    const [value] = operands(node, scope);
    if (!value.type.collation) throw unsupported(`COLLATE on ${value.type.name}`);
    return as(value, { ...value.type, collation: node.collation, strength: 2 });
  },
  case(node, scope) {
    const [tests, results] = [node.tests.map((test) => condition(test, scope)), unified(operands(node, scope))];
    const get = (frame) => results.at(tests.findIndex((test) => test.get(frame))).get(frame);
    return derive(results[0].type, [...tests, ...results], get);
  },
  exists(node, scope) {
    const query = scope.subquery(node.query, scope);
    return derive(
      CONDITION,
      query.used,
      cached(query.used, (frame) => query.run(frame).length > 0),
    );
  },
  subquery(node, scope) {
    const query = scope.subquery(node.query, scope);
    const run = cached(query.used, query.run);
    return derive(query.columns[0].type, query.used, (frame) => {
      const rows = run(frame);
      if (rows.length > 1) throw sqlError(512);
      return rows[0]?.[0] ?? null;
    });
  },
  row_number(node, scope) {
    const numbering = {
      partition: node.partition.map((key) => scalar(key, scope)),
      order: node.order.map(({ value, descending }) => ({ ...scalar(value, scope), descending })),
      numbers: new WeakMap(),
    };
    scope.numberings.push(numbering);
    return derive(BIGINT, [], (frame) => numbering.numbers.get(frame));
  },
};

const operands = (node, scope) => node.args.map((arg) => scalar(arg, scope));

export function scalar(node, scope) {
  const compiled = NODES[node.op](node, scope);
  if (compiled.type === CONDITION) throw sqlError(102, node.op);
  return compiled;
}

export function condition(node, scope) {
  const compiled = NODES[node.op](node, scope);
  if (compiled.type !== CONDITION) throw sqlError(4145);
  return compiled;
}
