// Which dataset each source and destination of a flow is.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Step } from "../../../compiler/graph/graph.js";
import type { EndpointSpec } from "../../../dsl/endpoints/endpoint.js";
import { isUrl } from "../../../runtime/connectors/input-files.js";
import type { Bindings } from "../../../runtime/execution/bindings.js";
import { MASK, type Secrets } from "../../../runtime/values/secrets.js";
import { isDevice, pathOfEndpoint, targetOf } from "../../../runtime/workflow/targets.js";
import type { FlowJob } from "../../run/flow-job.js";
import { nameInDatabase } from "./database-names.js";
import type { LineageName, StateChange } from "./event.js";

export interface Place extends LineageName {
  readonly step: Step;
  /** What writing will do to it, if that is known. */
  readonly change?: StateChange;
}

/** Those of one run, in which a recordset or a cache keeps the name that its first step gave it. */
export class Places {
  readonly #namesInMemory = new WeakMap<object, string>();

  of(job: FlowJob, { sources, destinations }: Bindings): Place[] {
    return job.graph.steps.flatMap((step) => {
      const { endpoint } = step.behavior;
      if (endpoint === undefined || (endpoint.kind === "changes" && endpoint.control)) return [];
      const connector = sources.get(step.id) ?? destinations.get(step.id);
      return { step, ...this.#placeOf(endpoint, step, job, connector?.paths?.[0]) };
    });
  }

  /** @param bound The file that its connector has. A path that a function gives may come out differently each time. */
  #placeOf(spec: EndpointSpec, step: Step, job: FlowJob, bound: string | undefined): Omit<Place, "step"> {
    const { parameters, folder } = job.surroundings;
    const { secrets } = parameters.inputs;
    if ("database" in spec) {
      const replaces = spec.kind === "table" && spec.options.mode === "replace";
      const name = nameInDatabase(spec.kind === "watermark" ? spec.origin : spec, job.surroundings);
      return { ...name, change: replaces ? "OVERWRITE" : undefined };
    }
    if (pathOfEndpoint(spec) === undefined) {
      const store = "holder" in spec ? spec.holder : "memory" in spec ? spec.memory : step;
      if (!this.#namesInMemory.has(store)) this.#namesInMemory.set(store, `${job.task}/${step.name}`);
      return { namespace: "inmemory://", name: secrets.mask(this.#namesInMemory.get(store) as string) };
    }
    const target = targetOf(spec, (setting) => parameters.resolve(setting));
    const given = String(target?.path);
    if (isUrl(given)) return nameOfUrl(given, secrets);
    const path = bound ?? resolve(folder, given);
    // Once a path is resolved, a secret in it may be spelled in a way that the mask does not know.
    const name = secrets.areIn(given) ? resolve(folder, secrets.mask(given)) : secrets.mask(path);
    if (step.kind === "source" || isDevice(path)) return { namespace: "file", name };
    const isReplaced = target?.keepsOld === false && target.sheet === undefined;
    return { namespace: "file", name, change: !existsSync(path) ? "CREATE" : isReplaced ? "OVERWRITE" : undefined };
  }
}

function nameOfUrl(url: string, secrets: Secrets): LineageName {
  const masked = secrets.mask(url);
  if (isUrl(masked) && URL.canParse(masked)) {
    const { origin, pathname } = new URL(masked);
    return { namespace: origin, name: pathname };
  }
  // If all of a URL is secret, its path may be the token.
  return { namespace: URL.canParse(url) ? secrets.mask(new URL(url).origin) : MASK, name: MASK };
}
