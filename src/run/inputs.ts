import { resolve } from "node:path";
import { compileFormula } from "../../compiler/workflow/formula.js";
import { PathMap } from "../../runtime/windows/path-map.js";
import { Inputs, type Secrecy } from "../../runtime/workflow/values/inputs.js";
import { Resolver } from "../../runtime/workflow/values/resolver.js";
import type { RunOptions } from "./options.js";
import type { Swaps } from "./swaps.js";

export function inputsOf(name: string, options: RunOptions = {}, secrecy?: Secrecy): Inputs {
  const { params = {}, mapPaths = {}, cwd = "." } = options;
  return new Inputs(name, params, compileFormula, new PathMap({ ...mapPaths }, resolve(cwd)), secrecy);
}

export async function swapsOf({ swap }: RunOptions): Promise<Swaps | undefined> {
  return swap === undefined ? undefined : new (await import("./swaps.js")).Swaps(swap);
}

/** Gives values to the Refs of something that runs outside any workflow. */
export const resolverOf = (name: string, options?: RunOptions): Resolver => new Resolver(inputsOf(name, options));
