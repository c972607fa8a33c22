import { isBuiltin } from "node:module";
import { join, relative } from "node:path";

/**
 * esbuild puts files in chunks by which entries reach them, and each chunk costs a moment at start-up. This plugin has
 * all that loads on demand reach the whole of `core`, which so stays in one chunk.
 */
export const oneCore = (core) => ({
  name: "one-core",
  setup(bundler) {
    const { external } = bundler.initialOptions;
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      const isExternal = isBuiltin(path) || external.some((name) => `${path}/`.startsWith(`${name}/`));
      if (kind !== "dynamic-import" || isExternal) return undefined;
      const fromRoot = path.startsWith(".") ? `./${relative(".", join(resolveDir, path))}` : path;
      return { path: fromRoot.replaceAll("\\", "/"), namespace: "on-demand" };
    });
    bundler.onLoad({ filter: /./, namespace: "on-demand" }, ({ path }) => ({
      contents: `import ${JSON.stringify(core)}; export * from ${JSON.stringify(path)};`,
      resolveDir: ".",
    }));
  },
});
