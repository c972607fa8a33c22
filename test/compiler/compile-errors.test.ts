import { CompileError, collect, csv, dataFlow, explain, param, path, rows, run, source, t } from "rowfuse";
import { expect, it } from "vitest";

const columns = { id: t.int(), customer: t.string(), price: t.decimal(10, 2), day: t.date() };
const orders = source(csv("orders.csv", columns));
const customers = csv("customers.csv", { customer: t.string(), id: t.string(), segment: t.string() });
const out = csv("out.csv");

/** The code and the message, without the place in this file. The command line's tests pin lines. */
async function messageOf(build) {
  const attempt = async () => {
    const built = await build();
    await explain(
      dataFlow(
        "wrong",
        [built].flat().map((end) => end.discard?.() ?? end),
      ),
      { cwd: "/project" },
    );
  };
  const error = await attempt().then(expect.unreachable, (thrown) => thrown);
  expect(error).toBeInstanceOf(CompileError);
  return `[${error.code}] ${error.message.replace(/(?<=at: ).*compile-errors\.test\.ts:\d+:\d+$/m, "here")}`;
}

const messagesOf = async (...builds) => `\n${(await Promise.all(builds.map(messageOf))).join("\n\n")}\n`;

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

it("explains options and arguments", async () => {
  const messages = await messagesOf(
    () => orders.filter(() => true, { onerror: "redirect" }),
    () => orders.filter(() => true, { onError: "null" }),
    () => orders.filter(() => true, "redirect"),
    () => orders.filter(() => true, { onError: (errors) => errors }),
    () => orders.derive("x", t.int, () => 1),
    () => orders.select(["id", "day"]),
    () => orders.rename("id", "key"),
    () => orders.sort({ column: "id", direction: "down" }),
    () => orders.lookup(customers, { add: "segment" }),
    () => orders.lookup("customers.csv", { on: "customer" }),
    () => orders.conditionalSplit([() => true]),
    () => orders.script({}, () => {}, { concurrency: 0 }),
    () => orders.using(new Map()),
    () => orders.to("out.csv"),
    () => orders.to(rows([], columns)),
    () => orders.to(out, { map: "id" }),
    () => orders.to(csv("out.csv", { delimeter: ";" })),
    () => source(out),
    () => source(rows(5, columns)),
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [unknown_option] Step "filter": There is no option "onerror".
      at: here
      fix: Did you mean "onError"?

    [invalid_option] Step "filter": The option onError cannot be "null" here.
      at: here
      fix: Use "fail" or "redirect".

    [invalid_argument] A step's options are an object, not "redirect".
      at: here

    [invalid_argument] The function given as onError must return where the rows go.
      at: here
      fix: Write (rows) => rows.to(destination), or (rows) => rows.discard().

    [invalid_type] Step "derive x": The column "x" has no type.
      column: x
      at: here
      fix: Give it one such as t.string().

    [invalid_argument] Step "select": Expected a name, not a value of type Array.
      at: here
      fix: Give each name as an argument of its own, or spread the list.

    [invalid_argument] rename() takes an object.
      at: here
      fix: Write .rename({ oldName: "newName" }).

    [invalid_option] Step "sort": The option direction cannot be "down" here.
      at: here
      fix: Use "asc" or "desc".

    [invalid_option] Step "lookup customers.csv": No key column is named.
      at: here
      fix: Write { on: "customer_id" }.

    [invalid_argument] lookup() takes a source or a flow as its reference.
      at: here
      fix: Write .lookup(csv("customers.csv", columns), { on: "customer_id" }).

    [invalid_argument] conditionalSplit() takes named cases.
      at: here
      fix: Write .conditionalSplit({ large: (row) => row.quantity > 9 }).

    [invalid_option] Step "script": The option concurrency cannot be 0.
      at: here
      fix: Give a whole number from 1 up.

    [invalid_argument] using() takes an object of named values.
      at: here
      fix: Write .using({ limit: 2000 }).

    [invalid_endpoint] Step "destination": This is not a destination.
      at: here
      fix: Give one such as csv("out/orders.csv").

    [invalid_endpoint] Step "destination": This is not a destination.
      at: here
      fix: Give one such as csv("out/orders.csv").

    [invalid_option] Step "to out.csv": The option map cannot be "id".
      at: here
      fix: Write { destinationColumn: "flowColumn" }.

    [unknown_option] Step "to out.csv": There is no option "delimeter".
      at: here
      fix: Did you mean "delimiter"?

    [no_columns] Step "source out.csv": A source needs its columns declared.
      at: here
      fix: Write csv("orders.csv", { id: t.int() }). rowfuse infer prints them.

    [invalid_argument] Step "source": The rows are not iterable.
      at: here
      fix: Give an array, a generator or a stream of objects.
    "
  `);
});

it("explains Refs", async () => {
  const messages = await messagesOf(
    () => csv(`${param("inbox", t.string())}/a.csv`),
    () => path`${{}}/a.csv`,
    () => param("inbox", t.string(), "in"),
    () => orders.to(csv(param("file", t.string()))),
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [invalid_argument] A Ref has no value until the pipeline runs, so it cannot be turned into text.
      at: here
      fix: Tag the template with path or text, or hand the Ref to a callback with using.

    [invalid_argument] A part of this path is a value of type Object.
      at: here
      fix: Give text, a number or a Ref.

    [invalid_argument] A parameter's default goes in its options.
      at: here
      fix: Write param("inbox", t.string(), { default: "in" }).

    [missing_parameter] Step "to \${file}": The parameter "file" has no value.
      at: here
      fix: Set it with --param file=VALUE, ROWFUSE_PARAM_FILE or { params }, or declare a default.
    "
  `);
});

it("explains wrong ways to run", async () => {
  const messages = await messagesOf(
    () => dataFlow("load", [orders]),
    () => run(orders.to(out)),
    () => collect(orders.to(out)),
    () => collect(orders, { thread: 2 }),
    () => collect(orders, { memoryLimit: "lots" }),
    () => collect(orders, { signal: new AbortController() }),
  );
  expect(messages).toMatchInlineSnapshot(`
    "
    [invalid_argument] A chain has no destination.
      at: here
      fix: End it with .to(destination) or .discard().

    [invalid_argument] run() needs a task, not a value of type Object.
      at: here
      fix: Put a chain in dataFlow(name, [...]), and a function in scriptTask(name, ...).

    [invalid_argument] This call needs a flow.
      at: here
      fix: Give the flow before its .to().

    [unknown_option] There is no option "thread".
      fix: Did you mean "threads"?

    [invalid_option] The option memoryLimit cannot be "lots".
      fix: Give a number of bytes, or a size such as "8MB".

    [invalid_option] The option signal cannot be a value of type AbortController.
      fix: Give an AbortSignal, such as controller.signal.
    "
  `);
});
