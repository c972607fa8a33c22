// What the tests of lineage run, and how they read its events.
import { createServer } from "node:http";
import { csv, dataFlow, run, source, t } from "rowfuse";
import { onTestFinished } from "vitest";
import { folderWith } from "../../support/folder.ts";

export const FILES = {
  "orders.csv": "id,customer,amount\n1,7,10\n2,8,20\n3,7,30\n",
  "people.csv": "key,name\n7,Ada\n9,Cy\n",
};
export const ORDERS = { id: t.int(), customer: t.int(), amount: t.int() };
export const orders = source(csv("orders.csv", ORDERS));
export const peopleFile = csv("people.csv", { key: t.int(), name: t.string() });
export const people = source(peopleFile);
export const copy = dataFlow("copy", [orders.to(csv("out.csv"))]);

export async function eventsOf(task, options = {}) {
  const events = [];
  const { cwd = folderWith(FILES).cwd } = options;
  const error = await run(task, { ...options, cwd, onLineage: (event) => void events.push(event) }).then(
    () => undefined,
    (thrown) => thrown,
  );
  return { events, last: events.at(-1), error, cwd };
}

export const outline = (events) => events.map(({ eventType, job }) => `${eventType} ${job.name}`);
export const names = (datasets) => datasets.map(({ namespace, name }) => `${namespace} ${name}`);

/** Each column's origins, as `file.column SUBTYPE`. */
export function originsIn({ facets }) {
  const shown = ({ name, field, transformations }) =>
    `${name.replace(/^.*\/|\.csv$/g, "")}.${field} ${transformations.map(({ subtype }) => subtype).join("+")}`;
  return Object.fromEntries(
    Object.entries(facets.columnLineage.fields).map(([name, { inputFields }]) => [name, inputFields.map(shown).join()]),
  );
}

export async function httpServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ method: request.method, url: request.url, authorization: request.headers.authorization, body });
    answer(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, requests };
}
