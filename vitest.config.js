import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));

/** With no earlier run to go by, vitest starts the largest files first. These are small, and take the longest. */
const LONGEST = /oracle-pipelines|random-pipelines|contract\.test|services\/(install|odbc|postgres|tedious-\d+)\.test/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}

// Tests import the built package, as users do, and Node loads it untransformed.
const common = {
  alias: { rowfuse: pathOf("dist/index.js") },
  server: { deps: { external: [/\/dist\//] } },
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // A busy machine can hold any process up for longer than the usual second.
  expect: { poll: { timeout: 60_000 } },
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(pathOf("test/support/compile-cache.cjs"))}`,
    // Node 20 reads these at every start, which triples its cost. Only the install test needs them, for npm.
    NODE_EXTRA_CA_CERTS: "",
    REGISTRY_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "",
  },
};

export default defineConfig({
  test: {
    // One more than there are cores, as tests spend some of their time waiting for disks, servers and timers.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          ...common,
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/shared/**", "test/services/**"],
        },
      },
      { test: { ...common, name: "shared", include: ["test/shared/**/*.test.ts"] } },
      { test: { ...common, name: "services", include: ["test/services/*.test.ts"] } },
    ],
  },
});
