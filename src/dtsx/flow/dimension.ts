// The Slowly Changing Dimension component.
import { bracketed } from "../../../runtime/databases/table-name.js";
import { unmapped } from "../findings.js";
import { columnText } from "../values/formula.js";
import { SQL_SERVER_COLLATION } from "../values/locales.js";
import { statementOf } from "../values/statement.js";
import { BOOLEAN, columnCode, INTEGER, isText, unbounded } from "../values/types.js";
import { call, member } from "../write/code.js";
import type { Part } from "./part.js";

/** By ColumnType. */
const ROLES = [undefined, "key", "type1", "type2", "fixed"] as const;
/** In the designer's order, with the first word of each one's English name. */
const OUTPUTS = {
  unchanged: "Unchanged",
  new: "New",
  fixed: "Fixed",
  type1: "Changing",
  type2: "Historical",
  inferred: "Inferred",
};
const DETECT = 1;
const CURRENT = "is current";

export function dimension(part: Part): void {
  const { element, scope } = part;
  if (element.number("IncomingRowChangeType", DETECT) !== DETECT) unmapped("It is set not to detect changes.");
  const typed = part.inputColumns.flatMap((column) => {
    const role = ROLES[column.number("ColumnType")];
    if (role === undefined) return [];
    const from = part.source(column);
    return { role, from, name: part.externalOf(column, part.port)?.name ?? from.name };
  });
  // The router compares columns of one name.
  let input = part.input;
  for (const { name, from } of typed.filter((column) => column.name !== column.from.name)) {
    if (input.names.includes(name))
      unmapped(`The flow has a column ${name} besides the one that is mapped to that name.`);
    input = input.adding(name, "copyColumn", from.name, name);
  }
  const [, table] =
    /\bFROM\s+(.*?)\s+WHERE\b/is.exec(element.get("SqlCommand") ?? "") ?? unmapped("Its query names no table.");
  const [where, indicator] = [element.get("CurrentRowWhere")?.trim(), element.get("InferredMemberIndicator")?.trim()];
  const infers = element.flag("EnableInferredMember");
  const declared = new Map(typed.map(({ name, from }) => [name, columnCode(unbounded(from.type))]));
  if (infers && indicator) declared.set(indicator, columnCode(BOOLEAN));
  const named = (role: string) =>
    typed.some((column) => column.role === role)
      ? typed.filter((column) => column.role === role).map(({ name }) => name)
      : undefined;
  const listed = [...Array.from(declared.keys(), bracketed), ...(named("type2") ? [`1 as ${bracketed(CURRENT)}`] : [])];
  if (named("type2")) declared.set(CURRENT, columnCode(INTEGER));
  const query = statementOf(`select ${listed.join(", ")} from ${table}${where ? ` where ${where}` : ""}`, [], scope);
  const options = {
    key: named("key") ?? unmapped("It has no business key."),
    fixed: named("fixed"),
    type1: named("type1"),
    type2: named("type2"),
    inferred: infers ? indicator || { allNull: true } : undefined,
  };
  const hasTextKey = typed.some(({ role, from }) => role === "key" && isText(from.type));
  input = part.hold(input, `${part.name} input`);
  const routed = part.hold(
    input
      .step("notNull", ...options.key)
      .step("slowlyChangingDimension", call(member(part.connection.database(), "query"), query, declared), {
        ...options,
        current: options.type2 && { column: CURRENT, yes: 1, no: 0 },
        keyCollation: hasTextKey ? SQL_SERVER_COLLATION : undefined,
        name: part.name,
      }),
  );
  const hasNullKey = call("expr", options.key.map((name) => `ISNULL(${columnText(name)})`).join(" || "));
  const alsoTaken = {
    // A null key matches no member.
    new: input.step("filter", hasNullKey),
    // The old versions need a row's type 1 values even if it starts a new version.
    type1: element.flag("UpdateChangingAttributeHistory") && options.type2 && input.asOutputOf(routed, "type2"),
  };
  if (alsoTaken.type1 && options.type1) part.note("Every historical change takes the changing attributes' path too.");
  const failures = {
    new: element.flag("FailOnLookupFailure") && "The key is not in the dimension.",
    fixed: element.flag("FailOnFixedAttributeChange") && "A fixed attribute would change.",
  };
  for (const [place, [name, word]] of Object.entries(OUTPUTS).entries()) {
    if (name !== "new" && name !== "unchanged" && options[name as "fixed"] === undefined) continue;
    const [own, more, failure] = [input.asOutputOf(routed, name), alsoTaken[name as "new"], failures[name as "new"]];
    const stream = more ? own.step("unionAll", more.code) : own;
    const output = part.outputs.find((each) => each.name.startsWith(word)) ?? part.outputs[place];
    part.give(output, failure ? stream.failing(failure) : stream);
  }
}
