import { csv, source, t } from "rowfuse";
import { expect, it } from "vitest";
import { columns, customers, messagesOf, orders, out } from "./wrong-flows.js";

it("explains unknown columns", async () => {
  const messages = await messagesOf(
    () => orders.select("Customer"),
    () => orders.drop("total"),
    () => orders.sort("prize"),
    () => orders.rename({ custmer: "buyer" }),
    () => orders.notNull("days"),
    () => orders.aggregate("day", (group) => ({ total: group.sum("pirce") })),
    () => orders.lookup(customers, { on: "customer", add: "segmnet" }),
    () =>
      orders
        .rename({ id: "key" })
        .filter((row) => row.id > 0)
        .named("positive"),
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [unknown_column] Step "select": There is no column "Customer" in the flow.
      column: Customer
      at: here
      fix: Did you mean "customer"?

    [unknown_column] Step "drop": There is no column "total" in the flow.
      column: total
      at: here
      fix: The choices are "id", "customer", "price", "day".

    [unknown_column] Step "sort": There is no column "prize" in the flow.
      column: prize
      at: here
      fix: Did you mean "price"?

    [unknown_column] Step "rename": There is no column "custmer" in the flow.
      column: custmer
      at: here
      fix: Did you mean "customer"?

    [unknown_column] Step "notNull": There is no column "days" in the flow.
      column: days
      at: here
      fix: Did you mean "day"?

    [unknown_column] Step "aggregate": There is no column "pirce" in the flow.
      column: pirce
      at: here
      fix: Did you mean "price"?

    [unknown_column] Step "lookup customers.csv": There is no column "segmnet" in the reference.
      column: segmnet
      at: here
      fix: Did you mean "segment"?

    [unknown_column] Step "positive": The callback reads the column "id", which the row does not have.
      at: here
      fix: The choices are "key", "customer", "price", "day".
    "
  `);
});

it("explains columns that clash or do not fit", async () => {
  const messages = await messagesOf(
    () => orders.rename({ id: "day" }),
    () => orders.select(),
    () => orders.lookup(customers, { on: "customer", add: "id" }),
    () => orders.lookup(customers, { on: "id" }),
    () => orders.unionAll(orders.drop("day")),
    () => orders.drop("day").unionAll(orders),
    () => orders.unionAll(orders.derive("price", t.decimal(10, 3), () => 1)),
    () => orders.aggregate([], (group) => ({ total: group.sum("day") })),
    () => orders.to(csv("out.csv", { id: t.int(), client: t.string().nullable() })),
    () => orders.select("id").to(csv("out.csv", { id: t.int(), day: t.date() })),
    () => orders.select("day").to(csv("out.csv", { day: t.int() })),
    () => source(csv("years.csv", { name: t.string(), 2024: t.int() })),
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [duplicate_column] Step "rename": There would be two columns "day".
      column: day
      at: here
      fix: Rename or drop one.

    [no_columns] Step "select": There would be no columns.
      at: here
      fix: Keep at least one.

    [duplicate_column] Step "lookup customers.csv": The flow already has a column "id".
      column: id
      at: here
      fix: Add it under another name, as in add: { newName: referenceColumn }, or set replace: true.

    [type_mismatch] Step "lookup customers.csv": The key "id" is t.int(), but the reference's is t.string().
      column: id
      at: here
      fix: Declare both with one type, or convert one.

    [unknown_column] Step "unionAll": There is no column "day" in input 2.
      column: day
      at: here
      fix: Derive it in the input that lacks it, or drop it from the others. Or write .unionAll(other, { missing: "null" }).

    [unknown_column] Step "unionAll": There is no column "day" in the first input, though input 2 has one.
      column: day
      at: here
      fix: Derive it in the input that lacks it, or drop it from the others. Or write .unionAll(other, { missing: "null" }).

    [type_mismatch] Step "unionAll": The column "price" is t.decimal(10, 2), but t.decimal(10, 3) in input 2.
      column: price
      at: here
      fix: Convert it to one type in each input.

    [type_mismatch] Step "aggregate": There is no sum of t.date().
      at: here
      fix: Use a column of numbers.

    [unmapped_column] Step "to out.csv": The destination has no place for the column "customer".
      column: customer
      at: here
      fix: Drop it with .drop(), or place it with { map }. The choices are "id", "client".

    [unknown_column] Step "to out.csv": There is no column "day" in the flow, and the destination needs one.
      column: day
      at: here
      fix: Derive it, fill it with { map }, or declare it .nullable() in the destination.

    [type_mismatch] Step "to out.csv": The column "day" is t.date(), which cannot become t.int().
      column: day
      at: here
      fix: Derive it with the destination's type.

    [integer_key] Step "source years.csv": JavaScript moves a key such as "2024" to the front, so the order of the columns is lost.
      at: here
      fix: Give a list of pairs: [["name", ...], ["2024", ...]].
    "
  `);
});

it("explains outputs that lead nowhere or do not exist", async () => {
  const messages = await messagesOf(
    () => source(csv("orders.csv", columns), { onError: "redirect" }),
    () => orders.conditionalSplit({ large: (row) => row.id > 9 }).large,
    () => orders.lookup(customers, { on: "customer", noMatch: "redirect" }),
    () => orders.filter(() => true).errors,
    () => orders.lookup(customers, { on: "customer", noMatch: "redirect" }).select("id").noMatch,
    () => orders.conditionalSplit({ errors: () => true }).otherwise,
    () => [orders.to(out), orders.to(csv("./out.csv"))],
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [unconnected_output] Step "source orders.csv": Its "errors" output leads nowhere, so those rows would vanish.
      at: here
      fix: End it with .to(destination) or .discard(), and list that in dataFlow().

    [unconnected_output] Step "conditionalSplit": Its "otherwise" output leads nowhere, so those rows would vanish.
      at: here
      fix: End it with .to(destination) or .discard(), and list that in dataFlow().

    [unconnected_output] Step "lookup customers.csv": Its "noMatch" output leads nowhere, so those rows would vanish.
      at: here
      fix: End it with .to(destination) or .discard(), and list that in dataFlow().

    [missing_output] Step "filter": It has no "errors" output.
      at: here
      fix: Ask for it with { onError: "redirect" } on that step.

    [missing_output] Step "select": It has no "noMatch" output.
      at: here
      fix: Take .noMatch straight from the step that has it, before chaining anything else.

    [invalid_case] Step "conditionalSplit": There is an output "errors" already.
      at: here
      fix: Rename the case.

    [shared_destination] Step "to ./out.csv": The step "to out.csv" writes the same file.
      file: /project/out.csv
      at: here
      fix: Join the flows with .unionAll(), or write two files.
    "
  `);
});

it("explains callbacks that cannot be right", async () => {
  const messages = await messagesOf(
    () => orders.derive("x", t.int(), async (row) => row.id),
    () => orders.filter((row) => delete row.id),
    () => orders.filter((row) => row.price > 5),
    () => orders.filter((row) => row.day === "2024-01-01"),
    () => orders.derive("x", t.float(), (row) => row.price * 2),
    () => orders.filter((row) => !row.price),
    () => orders.using({ limit: 1 }).filter((row, { limt }) => row.id > limt),
    () => orders.filter("id > 0"),
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [async_callback] Step "derive x": A row callback can't be async.
      at: here
      fix: Remove \`async\`, or use a script step if it has to wait for something.

    [row_write] Step "filter": The callback changes the row at \`row.id\`, but rows are read-only.
      at: here
      fix: Return the new value instead. \`.derive()\` adds a column, or replaces the one of that name.

    [value_comparison] Step "filter": \`row.price > 5\` uses \`>\` on a decimal (from the column "price"), which JavaScript's operators can't work with.
      at: here
      fix: Write \`row.price.gt(5)\`.

    [value_comparison] Step "filter": \`row.day === "2024-01-01"\` uses \`===\` on a date (from the column "day"), which does not compare by value.
      at: here
      fix: Write \`row.day.equals("2024-01-01")\`.

    [value_arithmetic] Step "derive x": \`row.price * 2\` uses \`*\` on a decimal (from the column "price"), which JavaScript's operators can't work with.
      at: here
      fix: Write \`row.price.times(2)\`.

    [value_truthiness] Step "filter": \`row.price\` is used as a condition, but it is a decimal (from the column "price"), and even 0.00 is truthy.
      at: here
      fix: To test for zero, use \`row.price.isZero()\`.

    [unknown_using_key] Step "filter": The callback reads "limt" from its second argument, but \`.using()\` did not give it.
      at: here
      fix: Did you mean "limit"?

    [invalid_argument] Step "filter": Expected a function of the row, not "id > 0".
      at: here
      fix: For an SSIS expression, write expr(text). For a constant, write () => value.
    "
  `);
});
