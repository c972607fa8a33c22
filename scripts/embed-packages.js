// dist/ imports its dependencies, and includes any devDependency that it uses. Those are the large packages of which
// little is used, and those that would break in a user's bundle: in an ES module bundle `require("fs")` throws, and in
// a CommonJS one `import.meta.url` is undefined.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";

/** An esbuild plugin that makes the packages in a build work in either kind of bundle. */
export const portablePackages = {
  name: "portable-packages",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ kind, path }) =>
      kind === "require-call" && isBuiltin(path) ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
    bundler.onLoad({ filter: /node_modules.*\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", "(import.meta.url ?? __filename)"),
    }));
  },
};

/** The licence of each package that these builds took code from. */
export function licencesOf(builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const paths = readdirSync(folder, { recursive: true }).filter((path) => /^[^/]*licen[cs]e/i.test(path));
    const files = paths.filter((path) => statSync(join(folder, path)).isFile());
    if (files.length === 0) throw new Error(`${name} has no licence file.`);
    const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
    return `${name} ${version}\n\n${texts.join("\n\n")}\n`;
  });
  return notices.join("\n----\n\n");
}
