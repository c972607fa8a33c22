// Doc comments are read from the published types, as an editor shows them. Each example is a module of its own, which
// can use all that rowfuse exports and the names in example-names.d.ts.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Project, ts } from "ts-morph";
import { expect, test } from "vitest";
import { ROOT } from "../src/command.js";
import { typeCheck } from "./project.js";

const TYPES = join(ROOT, "dist/types");
/** Each method of these needs an example too. */
const WITH_METHODS = "t sql Flow Sink Task Variable Database DeclaredType RemoteServer ChangeCapture".split(" ");

const project = new Project({ compilerOptions: { module: ts.ModuleKind.NodeNext, types: [] } });
const index = project.addSourceFileAtPath(join(TYPES, "src/index.d.ts"));
const checker = project.getTypeChecker().compilerObject;
const exported = checker
  .getExportsOfModule(index.getSymbolOrThrow().compilerSymbol)
  .map((symbol) => checker.getAliasedSymbol(symbol));
const values = new Set(Object.keys(await import("rowfuse")));

const hasComment = (symbol) => symbol.getDocumentationComment(checker).length > 0;
const hasExample = (symbol) =>
  hasComment(symbol) && symbol.getJsDocTags(checker).some(({ name }) => name === "example");

function methodsOf(name) {
  const owner = exported.find((symbol) => symbol.name === name);
  const type = values.has(name) ? checker.getTypeOfSymbol(owner) : checker.getDeclaredTypeOfSymbol(owner);
  const isMethod = (member) => checker.getTypeOfSymbol(member).getCallSignatures().length > 0;
  // A Ref's toString is there only to throw.
  return type.getProperties().filter((member) => isMethod(member) && member.name !== "toString");
}

/** Each example in a file of the published types, named after that file. */
function examplesIn(file) {
  const found = readFileSync(join(TYPES, file), "utf8").matchAll(/\* @example\b([\s\S]*?)(?=\* @|\*\/)/g);
  return [...found].map(([, text], index) => [`${file}.${index + 1}.ts`, text.replace(/^ *\* ?/gm, "")]);
}

test("every export has a doc comment, and every value and method an example", () => {
  const lacking = [
    ...exported.filter((symbol) => !(values.has(symbol.name) ? hasExample : hasComment)(symbol)),
    ...WITH_METHODS.flatMap(methodsOf).filter((method) => !hasExample(method)),
  ];
  expect(lacking.map(({ name }) => name)).toEqual([]);
  expect(WITH_METHODS.filter((name) => methodsOf(name).length === 0)).toEqual([]);
});

test("every example in a doc comment type-checks", async () => {
  const examples = readdirSync(TYPES, { recursive: true })
    .filter((file) => file.endsWith(".d.ts"))
    .flatMap(examplesIn);
  expect(examples.length).toBeGreaterThan(values.size);
  const modules = examples.map(([name, code]) => {
    const used = exported.map(({ name }) => name).filter((name) => new RegExp(`\\b${name}\\b`).test(code));
    return [`comments/${name.replace(".d.ts", "")}`, `import { ${used.join(", ")} } from "rowfuse"; ${code}`];
  });
  const names = readFileSync(join(ROOT, "test/docs/example-names.d.ts"), "utf8");
  expect(await typeCheck({ ...Object.fromEntries(modules), "names.ts": names })).toEqual({
    status: 0,
    stdout: "",
    stderr: "",
  });
});
