// A lookup whose query for a key was changed by hand. It can match by more than equal keys, so it runs for each row.
import { bracketed } from "../../../runtime/databases/table-name.js";
import { unmapped } from "../findings.js";
import { statementOf } from "../values/statement.js";
import { columnCode, INTEGER } from "../values/types.js";
import { js, member } from "../write/code.js";
import type { Disposition, Part } from "./part.js";
import { giveRejects } from "./rejects.js";
import type { Column } from "./stream.js";

/** How the query that the designer writes ends. */
const PLAIN_KEY_QUERY = /\)\s*(as\s+)?\[?refTable\]?\s+where(\s*(and)?\s*\[refTable\]\.\[[^\]]*\]\s*=\s*\?)+\s*$/i;

interface Added extends Column {
  readonly id: string;
  /** The reference's column. */
  readonly from: string;
}

const keyQueryOf = (part: Part) => (part.element.get("SqlCommandParam") ?? "").trim().replace(/;$/, "");

export const hasEditedQuery = (part: Part): boolean =>
  keyQueryOf(part) !== "" && !PLAIN_KEY_QUERY.test(keyQueryOf(part));

export function lookupByQuery(part: Part, added: readonly Added[], onMiss: Disposition | "noMatch"): void {
  const [{ input }, query, [match, noMatch]] = [part, keyQueryOf(part), part.outputs];
  // SQL Server allows neither in a subquery.
  if (!/^select\b/i.test(query) || (/\border\s+by\b[^)]*$/i.test(query) && !/^select\s+top\b/i.test(query)))
    unmapped(
      "Its query for a key was changed by hand, and is not a plain select. Write it as the lookup's option query.",
    );
  const bindings = (part.element.get("ParameterMap")?.match(/#\{.*?\}(?=;|$)|#?\d+/g) ?? []).map((id) =>
    member(js`row`, input.byLineage(id).name),
  );
  const found = input.freshName(
    "found",
    added.map(({ name }) => name),
  );
  const listed = [
    `1 as ${bracketed(found)}`,
    ...added.map(({ name, from }) => `${bracketed(from)} as ${bracketed(name)}`),
  ];
  const statement = statementOf(`select ${listed.join(", ")} from (\n${query}\n) as [matches]`, bindings, part.scope);
  const outputs = new Map([{ name: found, type: INTEGER }, ...added].map(({ name, type }) => [name, columnCode(type)]));
  part.note("Its query for a key was changed by hand, so it is run for each row, with no cache.");
  const asked = input
    .step("sqlCommand", part.connection.database(), js`(row) => ${statement}`, { outputs })
    .named(part.name)
    .withNames([...input.names, ...outputs.keys()]);
  const rows = asked.knowing(added.map(({ id, ...column }) => [id, column]));
  if (onMiss === "ignore") {
    part.give(match, rows);
    return;
  }
  const split = part.hold(asked.step("conditionalSplit", { matched: js`(row) => ${member(js`row`, found)} !== null` }));
  const missed = asked.asOutputOf(split, "otherwise");
  part.give(match, rows.asOutputOf(split, "matched"));
  if (onMiss === "noMatch") part.give(noMatch, missed);
  else if (onMiss === "redirect") giveRejects(part, [missed], "lookup");
  else part.discard(missed.failing(`${part.name} found no match.`));
}
