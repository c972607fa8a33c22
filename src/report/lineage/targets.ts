// Where `--lineage` sends events: to the end of a file, or to a server.
import { createReadStream } from "node:fs";
import { appendFile, mkdir, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { hasScheme, isUrl } from "../../../runtime/connectors/input-files.js";
import { isDevice } from "../../../runtime/workflow/targets.js";
import type { LineageListener } from "./event.js";

/** Undefined if the target is neither a path nor an http or https URL. */
export function listenerFor(target: string): LineageListener | undefined {
  if (isUrl(target) && URL.canParse(target)) return postingTo(new URL(target));
  return target === "" || hasScheme(target) ? undefined : appendingTo(resolve(target));
}

/** So that a slip cannot add events to a pipeline or to data. */
export async function holdsOtherThings(target: string): Promise<boolean> {
  const stats = await stat(target).catch(() => undefined);
  if (!stats?.isFile() || stats.size === 0 || isDevice(target)) return false;
  return !/^\{.*"eventType":/.test(await text(createReadStream(target, { end: 4095 })));
}

function appendingTo(path: string): LineageListener {
  return async (event) => {
    await mkdir(dirname(path), { recursive: true });
    await appendFile(path, `${JSON.stringify(event)}\n`);
  };
}

/** A redirect is a failure, so the key goes to no other server. Messages name only the origin, which has no secret. */
function postingTo(url: URL): LineageListener {
  if (url.pathname === "/") url.pathname = "/api/v1/lineage";
  const key = process.env.OPENLINEAGE_API_KEY?.trim();
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  let latest: AbortController | undefined;
  return async (event) => {
    const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
    // Events come one at a time, so a request that is still open has been given up.
    latest?.abort();
    latest = new AbortController();
    const { signal } = latest;
    const status = await new Promise<number>((answered, reject) => {
      // A connection that was kept through a long flow may be one that the server is just closing.
      request(url, { method: "POST", headers, signal, agent: false }, (response) => {
        answered(response.statusCode ?? 0);
        response.destroy();
      })
        .on("error", (error: NodeJS.ErrnoException) =>
          reject(new Error(`Posting to ${url.origin} failed with ${error.code ?? error.name}.`)),
        )
        .end(JSON.stringify(event));
    });
    if (status < 200 || status > 299) throw new Error(`${url.origin} answered ${status}.`);
  };
}
