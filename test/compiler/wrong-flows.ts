import { CompileError, csv, dataFlow, explain, source, t } from "rowfuse";
import { expect } from "vitest";

export const columns = { id: t.int(), customer: t.string(), price: t.decimal(10, 2), day: t.date() };
export const orders = source(csv("orders.csv", columns));
export const customers = csv("customers.csv", { customer: t.string(), id: t.string(), segment: t.string() });
export const out = csv("out.csv");

/** The code and the message, without the place in the test's file. The command line's tests pin lines. */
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
  return `[${error.code}] ${error.message.replace(/(?<=at: ).*(-errors\.test|wrong-flows)\.ts:\d+:\d+$/m, "here")}`;
}

export const messagesOf = async (...builds) => `\n${(await Promise.all(builds.map(messageOf))).join("\n\n")}\n`;
