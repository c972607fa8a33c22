import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Tells builds apart that have the same version number. */
export function hashSource() {
  const hash = createHash("sha256");
  for (const layer of ["dsl", "runtime", "compiler", "src"]) {
    const names = readdirSync(layer, { recursive: true }).filter((name) => name.endsWith(".ts"));
    for (const name of names.sort()) hash.update(readFileSync(join(layer, name)));
  }
  return hash.digest("hex");
}
