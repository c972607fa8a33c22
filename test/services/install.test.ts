// Installs the package as users do, from a copy of the working tree. It needs git and the npm registry.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { wideChain } from "../dsl/types/chains.js";
import { ROOT } from "../src/command.js";

const MOST_BYTES = 80e6;
const INSTALL = "npm install --prefer-offline --no-audit --no-fund";
const PIPELINE = /^```ts\n([\s\S]*?)^```$/m.exec(readFileSync(join(ROOT, "README.md"), "utf8"))[1];
const SALES = "store,price,quantity\nLeeds,2.50,4\nYork,9.99,1\nLeeds,0.10,3\nYork,free,1\n";

const top = mkdtempSync(join(tmpdir(), "rowfuse-install-"));
afterAll(() => rmSync(top, { recursive: true }));

// npm and git pass their settings to scripts and hooks, and those would point back at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(GIT_|npm_config_local_prefix|NODE_OPTIONS)/.test(name),
);
const env = { ...Object.fromEntries(inherited), NODE_EXTRA_CA_CERTS: process.env.REGISTRY_CA_CERTS };

async function shell(cwd, command) {
  const failed = (error) => Promise.reject(new Error(`${error.message}${error.stdout}`));
  return (await promisify(execFile)("sh", ["-c", command], { cwd, env }).catch(failed)).stdout;
}

async function copyOfTree(name) {
  const files = (await shell(ROOT, "git ls-files -z --cached --others --exclude-standard")).split("\0");
  for (const file of files.filter((file) => file !== "" && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(top, name, file));
  }
  return join(top, name);
}

/** What npm said as it made each install. */
const installOutput = new Map();

async function installInto(name, specifier) {
  const cwd = join(top, name);
  mkdirSync(cwd);
  installOutput.set(name, await shell(cwd, `${INSTALL} --loglevel warn --prefix . '${specifier}' 2>&1`));
}

async function installTarball() {
  const tree = await copyOfTree("tree");
  // The other install shows that it builds.
  cpSync(join(ROOT, "dist"), join(tree, "dist"), { recursive: true });
  await shell(tree, `ln -s '${join(ROOT, "node_modules")}' . && npm pack --ignore-scripts --pack-destination ..`);
  await installInto(
    "tarball",
    join(
      top,
      readdirSync(top).find((name) => name.endsWith(".tgz")),
    ),
  );
}

async function installFromGit() {
  const repository = await copyOfTree("repository");
  const commit = "git -c user.name=Test -c user.email=test@example.com commit --quiet --no-gpg-sign --message Copy";
  await shell(repository, `git init --quiet && git add . && ${commit}`);
  await installInto("git", `git+file://${repository}`);
}

beforeAll(() => Promise.all([installTarball(), installFromGit()]), 400_000);

describe.each(["tarball", "git"])("installed from %s", (name) => {
  const cwd = join(top, name);

  test("it checks and runs the README's example", async () => {
    writeFileSync(join(cwd, "pipeline.ts"), PIPELINE);
    writeFileSync(join(cwd, "sales.csv"), SALES);
    await shell(cwd, "npx --no rowfuse check pipeline.ts && npx --no rowfuse run pipeline.ts");
    expect(readFileSync(join(cwd, "out/revenue.csv"), "utf8")).toBe("store,revenue\nLeeds,10.30\nYork,9.99\n");
  });

  test("it has all that it imports, and the licences of what it includes", async () => {
    const dist = join(cwd, "node_modules/rowfuse/dist");
    const modules = readdirSync(dist).filter((file) => file.endsWith(".js"));
    const program = 'for (const file of process.argv.slice(1)) await import("./" + file); await import("libsql");';
    await shell(dist, `node --input-type=module -e '${program}' ${modules.join(" ")}`);
    expect(readFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), "utf8")).toMatch(/^yauzl .*\n\nThe MIT License/m);
  });

  test("npm has no script to warn of", () => {
    expect(installOutput.get(name)).not.toMatch(/warn.*script/i);
  });

  test("it takes less than 80 MB of disk", async () => {
    expect(1024 * Number.parseInt(await shell(cwd, "du -sk node_modules"), 10)).toBeLessThan(MOST_BYTES);
  });

  test("it compiles nothing", () => {
    const files = readdirSync(join(cwd, "node_modules"), { recursive: true });
    const manifests = files.filter((file) => /(^|node_modules\/)(@[^/]+\/)?[^/]+\/package\.json$/.test(file));
    expect(manifests).toContain("libsql/package.json");
    const hasInstallScript = (file) => {
      const { scripts = {} } = JSON.parse(readFileSync(join(cwd, "node_modules", file), "utf8"));
      return ["preinstall", "install", "postinstall", ...(file === "rowfuse/package.json" ? ["prepare"] : [])].some(
        (name) => name in scripts,
      );
    };
    expect([...manifests.filter(hasInstallScript), ...files.filter((file) => file.endsWith("binding.gyp"))]).toEqual(
      [],
    );
  });
});

test("under TypeScript 5.9, without skipLibCheck, the installed types are what the fixtures say", async () => {
  // It is not a devDependency, as it would compete for the name tsc.
  await installInto("typescript", "typescript@5.9");
  const cwd = join(top, "tarball");
  cpSync(join(ROOT, "test/dsl/types"), join(cwd, "types"), { recursive: true });
  const imports = 'import { csv, type Flow, source, t } from "rowfuse";';
  writeFileSync(join(cwd, "types/package.json"), '{ "type": "module" }');
  writeFileSync(join(cwd, "types/wide.ts"), imports + wideChain(50, 200));
  writeFileSync(join(cwd, "types/required.cts"), `${imports} export const flow = source(csv("a", { id: t.int() }));`);
  const flags = "--noEmit --strict --declaration --target es2023 --module nodenext --types node";
  const printed = await shell(cwd, `../typescript/node_modules/.bin/tsc ${flags} types/*ts || test $? = 2`);
  // Arquero's own declarations have errors. Only a program that imports rowfuse/arquero loads them.
  expect(printed.replace(/^node_modules\/(arquero|@uwdata)\/.*\n/gm, "")).toBe("");
});
