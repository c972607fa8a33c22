// How a destination treats the file that is there.
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { Ref } from "../../dsl/workflow/ref.js";

export interface FileTarget {
  readonly path: unknown;
  /** Set if it writes only that sheet. */
  readonly sheet?: unknown;
  /** Whether it adds to the old rows. */
  readonly keepsOld: boolean;
}

export const pathOfEndpoint = (spec: EndpointSpec): unknown => ("path" in spec ? spec.path : undefined);

/** @param resolve Gives a setting's value. Where it leaves a Ref, the file is taken to lose as little as it might. */
export function targetOf(spec: EndpointSpec, resolve = (setting: unknown) => setting): FileTarget | undefined {
  if (pathOfEndpoint(spec) === undefined) return undefined;
  const options = "options" in spec ? (spec.options as Record<string, unknown>) : {};
  const option = (name: string) => resolve(options[name]);
  const path = resolve(pathOfEndpoint(spec));
  const keepsOld = Boolean(option("append")) || option("mode") === "append" || option("mode") instanceof Ref;
  const keepsOtherSheets =
    spec.kind === "excel" &&
    option("keepOtherSheets") !== false &&
    (keepsOld || (options.keepOtherSheets ?? options.sheet) !== undefined);
  return keepsOtherSheets ? { path, sheet: option("sheet") ?? "", keepsOld } : { path, keepsOld };
}

export const isDevice = (path: string): boolean => /^\/dev\/(null|std|fd)/.test(path);
