import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT, shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { startSmtpServer } from "../support/smtp-server.js";
import { startTdsServer } from "../support/tds/index.ts";
import { expectLoaded, ORDER_FILES, ORDERS_PROGRAM } from "./orders.js";
import { asCommonJs, install, jsonFrom, programText, tool } from "./project.js";

/** Bundles a program with rowfuse inside it, into a folder that has no node_modules. */
async function bundled(program, file, flags, files = {}) {
  const project = folderWith({ "main.js": program });
  // A copy, since esbuild treats what is really in node_modules differently.
  for (const part of ["package.json", "dist"]) {
    const filter = (path) => !path.endsWith("types");
    cpSync(join(ROOT, part), join(project.cwd, "node_modules/rowfuse", part), { recursive: true, filter });
  }
  install(project.cwd, ...Object.keys(JSON.parse(project.read("node_modules/rowfuse/package.json")).dependencies));
  const target = folderWith(files);
  const esbuild = `${tool("esbuild")} main.js --bundle --platform=node --minify ${flags} --log-level=warning`;
  const outcome = await shell(project.cwd, `${esbuild} --outfile='${join(target.cwd, file)}'`);
  expect(outcome).toEqual({ status: 0, stdout: "", stderr: "" });
  return target;
}

async function startBusyFtpServer() {
  const server = createServer((socket) => socket.on("error", () => {}).end("530 Closed for stocktaking\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.each([
  ["esm", "main.mjs"],
  ["cjs", "main.cjs"],
])("a minified %s bundle", (format, file) => {
  test.each([
    ["imports rowfuse", ORDERS_PROGRAM, ""],
    ["keeps names", ORDERS_PROGRAM, "--keep-names"],
    ["requires rowfuse", asCommonJs(ORDERS_PROGRAM), ""],
  ])("that %s runs on workers", async (_, program, flags) => {
    const { cwd, read } = await bundled(program, file, `--format=${format} ${flags}`, ORDER_FILES);
    expectLoaded(jsonFrom(await shell(cwd, `node ${file}`)), read("out.csv"));
  });

  test("has all that loads on demand, and takes SQLite from beside it", async () => {
    const mail = await startSmtpServer();
    onTestFinished(mail.stop);
    const { cwd, read } = await bundled(programText("formats.js"), file, `--format=${format}`);
    const command = `node ${file} ${mail.port} ${await startBusyFtpServer()}`;
    expect(jsonFrom(await shell(cwd, command))).toEqual({
      glob: ["€5"],
      excel: ["€5"],
      parquet: ["€5"],
      xml: ["€5"],
      arquero: ["BIKE"],
      fuzzy: ["Vega Pump"],
      terms: ["bike 2"],
      scripts: ["ガ頭"],
      page: true,
      ftp: expect.stringContaining("Closed for stocktaking"),
      sqlite: "Run: npm install libsql",
    });
    expect(mail.messages).toMatchObject([{ subject: "Bundled" }]);
    // What esbuild puts in place of a require() that it cannot bundle.
    expect(read(file).includes("Dynamic require of")).toBe(false);

    install(cwd, "libsql");
    expect(jsonFrom(await shell(cwd, command)).sqlite).toEqual(["€5"]);
  });

  test("takes SQL Server's driver from beside it", async () => {
    const { url, close } = await startTdsServer();
    onTestFinished(close);
    const { cwd } = await bundled(programText("sql-server.js"), file, `--format=${format}`);
    install(cwd, "mssql");
    expect(jsonFrom(await shell(cwd, `node ${file} '${url}'`))).toEqual([{ price: "1.13" }]);
  });
});
