import { misuse } from "../errors.js";
import { Decimal } from "../values/decimal.js";
import { describeValue } from "../values/describe-value.js";
import { OffsetDateTime } from "../values/offset-date-time.js";
import { PlainDate } from "../values/plain-date.js";
import { PlainDateTime } from "../values/plain-date-time.js";
import { PlainTime } from "../values/plain-time.js";
import { type DeclaredVariable, Ref, type Setting } from "../workflow/ref.js";
import type { Variable } from "../workflow/variables.js";
import { type Placeholder, Sql, type SqlPart } from "./sql-parts.js";

export { type Marked, type Placeholder, Sql, type SqlPart } from "./sql-parts.js";

type Plain = string | number | bigint | boolean | Uint8Array | null;
type Bindable = Plain | Decimal | PlainDate | PlainTime | PlainDateTime | OffsetDateTime | Ref;

/** What can go in a `sql` template. A list becomes its items, with commas between them. */
export type SqlValue = Bindable | Sql | readonly (Bindable | Sql)[];

const CLASSES = [Ref, Uint8Array, Decimal, PlainDate, PlainTime, PlainDateTime, OffsetDateTime];

/**
 * SQL in the database's own dialect. Values are sent as parameters, and never become part of the text.
 * @example sql`select id, total from orders where placed >= ${since} and status in (${["open", "held"]})`
 */
export function sql(text: TemplateStringsArray, ...values: readonly SqlValue[]): Sql {
  if (!Array.isArray(text) || text.includes(undefined)) {
    throw misuse(sql, "sql is a template tag, in which a backslash starts an escape.", "Write sql`select 1`.");
  }
  const parts: SqlPart[] = [text[0]];
  for (const [index, value] of values.entries()) {
    if (endsInOpenQuote(text.slice(0, index + 1))) {
      const hint = "Leave the quotes out. For a pattern, put the % in the value.";
      throw misuse(sql, "A value stands inside quotes, where it would not be bound.", hint);
    }
    const items = Array.isArray(value) ? value : [value];
    if (items.length === 0) throw misuse(sql, "A list in this SQL is empty.", "Leave that condition out.");
    for (const [place, item] of items.entries()) parts.push(...(place > 0 ? [", "] : []), ...partsOf(item));
    parts.push(text[index + 1]);
  }
  return new Sql(parts);
}

// The published types keep the comments of a namespace's functions, and drop those of assigned properties.
export namespace sql {
  /**
   * One name, such as a column's, quoted as the database wants it.
   * @example sql`select ${sql.identifier("Unit Price")} from products`
   */
  export function identifier(name: Setting<string>): Sql {
    if (name instanceof Ref || (typeof name === "string" && name !== ""))
      return new Sql([{ kind: "identifier", name }]);
    throw misuse(identifier, `A name in SQL cannot be ${describeValue(name)}.`);
  }

  /**
   * Text that is run as it is, such as the contents of a .sql file or of a variable. Never make it from data.
   * @example db.query(sql.raw(fileText("orders.sql")), columns)
   */
  export function raw(text: Setting<string>): Sql {
    if (text instanceof Ref) return new Sql([{ kind: "raw", text }]);
    if (typeof text === "string") return new Sql([text]);
    throw misuse(raw, `sql.raw() takes text, not ${describeValue(text)}.`);
  }

  /**
   * An output parameter or a return value, which sets a workflow's variable. Only `execute` takes it.
   * @example db.execute(sql`exec ${sql.output(returnCode)} = open_batch ${file.name}, ${sql.output(batch)} output`)
   */
  export function output(variable: Variable): Sql {
    if (variable instanceof Ref && variable.source.kind === "variable") return new Sql([{ kind: "sets", variable }]);
    throw misuse(output, "sql.output() takes a variable.");
  }

  /**
   * Text whose markers are bound when it runs: each `?` to the next of a list, or each `@name` to an object's value.
   * @example sql.marked("update audit set rows = ? where id = ?", [count, auditId])
   * @example sql.marked(statement, { since })
   */
  export function marked(
    text: Setting<string>,
    values: readonly (Bindable | Sql)[] | Readonly<Record<string, Bindable | Sql>>,
  ): Sql {
    if (typeof text !== "string" && !(text instanceof Ref))
      throw misuse(marked, `sql.marked() takes text, not ${describeValue(text)}.`);
    const pieceOf = (value: unknown) => new Sql(partsOf(value));
    if (Array.isArray(values)) return new Sql([{ kind: "marked", text, values: values.map(pieceOf) }]);
    if (typeof values !== "object" || values === null || [Sql, ...CLASSES].some((Class) => values instanceof Class))
      throw misuse(marked, "sql.marked() takes its values in a list, or in an object by name.");
    const named = Object.entries(values).map(([name, value]) => [name, pieceOf(value)]);
    return new Sql([{ kind: "marked", text, values: Object.fromEntries(named) }]);
  }
}

/** Whether the last of these pieces of text has just opened a string, as `like '%` has. */
function endsInOpenQuote(pieces: readonly string[]): boolean {
  return /'[%_]?$/.test(pieces[pieces.length - 1]) && pieces.join("").split("'").length % 2 === 0;
}

function partsOf(value: unknown): readonly SqlPart[] {
  if (value instanceof Sql) return value.parts;
  const isPlain = value === null || ["string", "number", "bigint", "boolean"].includes(typeof value);
  if (isPlain || CLASSES.some((Class) => value instanceof Class)) return [{ kind: "value", value }];
  const hint = value instanceof Date ? "A Date has no one text. Give a PlainDateTime or an OffsetDateTime." : undefined;
  throw misuse(sql, `A value in this SQL is ${describeValue(value)}.`, hint);
}

/** Stand-ins for a row's values, which can only be put in a `sql` template. */
export type Placeholders<Row> = { readonly [Name in keyof Row]: Sql };

/** An object whose every property is a placeholder of that name. The compiler checks the names. */
export function placeholders(kind: Placeholder["kind"]): Readonly<Record<string, Sql>> {
  return new Proxy({}, { get: (_, name) => (typeof name === "string" ? new Sql([{ kind, name }]) : undefined) });
}

/** All but its text, with the values of any markers. */
function insertsOf({ parts }: Sql): Exclude<SqlPart, string>[] {
  return parts.flatMap((part) => {
    if (typeof part === "string") return [];
    return part.kind === "marked" ? Object.values(part.values).flatMap(insertsOf) : part;
  });
}

export function namesOfPlaceholders(statement: Sql, kind: Placeholder["kind"]): string[] {
  return [...new Set(insertsOf(statement).flatMap((part) => (part.kind === kind ? part.name : [])))];
}

/** Those of its `sql.output`s. */
export function outputVariablesOf(statement: Sql): DeclaredVariable[] {
  const variables = insertsOf(statement).flatMap((part) => (part.kind === "sets" ? part.variable.source : []));
  return [...new Set(variables)] as DeclaredVariable[];
}
