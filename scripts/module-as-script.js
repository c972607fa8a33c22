import { parse } from "acorn";

/**
 * Rewrites one of esbuild's ES modules as a script whose value is a function: see src/cli/launch.ts.
 * @param {(specifier: string) => string} rename
 */
export function moduleAsScript(text, rename) {
  const load = (source) => `__load(${JSON.stringify(rename(source.value))})`;
  const edits = [];
  const replace = (start, end, replacement) => edits.push({ start, end, replacement });
  const rewriters = {
    ImportDeclaration({ start, end, specifiers, source }) {
      const pairs = specifiers.map(({ imported, local }) => `${imported?.name ?? "default"}:${local.name}`);
      const names = specifiers[0]?.type === "ImportNamespaceSpecifier" ? specifiers[0].local.name : `{${pairs}}`;
      replace(start, end, `const ${names}=await ${load(source)};`);
    },
    ExportNamedDeclaration({ start, end, specifiers }) {
      replace(start, end, `return{${specifiers.map(({ exported, local }) => `${exported.name}:${local.name}`)}};`);
    },
    ImportExpression({ start, end, source }) {
      if (source.type === "Literal") replace(start, end, `(async()=>${load(source)})()`);
      else replace(start, start + "import".length, "(async name=>__load(name))");
    },
    MetaProperty({ start, end, meta }) {
      if (meta.name === "import") replace(start, end, "({url:__moduleUrl})");
    },
    // One letter beyond Latin-1 would have V8 hold the whole text in two bytes each. esbuild escapes those in strings.
    Literal({ start, end, regex, raw }) {
      const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
      if (regex)
        replace(
          start,
          end,
          raw.replace(/(\\.)|[^ -~]/g, (letter, kept) => kept ?? escaped(letter)),
        );
    },
  };
  const visit = (node) => {
    if (typeof node !== "object" || node === null) return;
    rewriters[node.type]?.(node);
    for (const key in node) visit(node[key]);
  };
  visit(parse(text, { ecmaVersion: "latest", sourceType: "module" }));
  edits.sort((one, other) => one.start - other.start);
  const pieces = edits.map(({ start, replacement }, index) => text.slice(edits[index - 1]?.end, start) + replacement);
  return `(async function(__load,__moduleUrl){"use strict";${pieces.join("")}${text.slice(edits.at(-1)?.end)}})`;
}
