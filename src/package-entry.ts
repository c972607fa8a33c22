// What importing the package runs.
import * as library from "./index.js";

export * from "./index.js";

// Messages name the builder that was misused, and values print their class. A bundler may have renamed either.
for (const [name, value] of Object.entries(library)) {
  if (typeof value === "function" && value.name !== name) Object.defineProperty(value, "name", { value: name });
}
