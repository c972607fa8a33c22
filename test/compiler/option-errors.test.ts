import { collect, csv, dataFlow, param, path, rows, run, source, t } from "rowfuse";
import { expect, it } from "vitest";
import { columns, customers, messagesOf, orders, out } from "./wrong-flows.js";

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
