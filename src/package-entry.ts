// What importing the package runs. The build exports each name of `library`.
import build from "embedded:build";
import * as own from "./index.js";

// Messages name the builder that was misused, and values print their class. A bundler may have renamed either.
// V8 cannot optimise code that constructs a renamed subclass, so the date and time classes each have a getter.
for (const [name, value] of Object.entries(own)) {
  if (typeof value === "function" && value.name !== name) Object.defineProperty(value, "name", { value: name });
}

const LENT = Symbol.for(`rowfuse ${build}`);

export const library: typeof own = Reflect.get(globalThis, LENT) ?? own;

/**
 * The command has a copy of the library inside it, and a flow can be run only by the copy that built it. After this,
 * a pipeline's JavaScript gets that copy even where Node itself imports the package.
 */
export function lendLibrary(): void {
  Reflect.set(globalThis, LENT, library);
}
