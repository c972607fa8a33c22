import type { SourceFile, ts as TypeScript } from "ts-morph";
import * as rowfuse from "../../../dsl/index.js";
import { IndentationText, Project, SyntaxKind, ts } from "../../ts-morph.js";
import { Code, codeOf, comment, type Value } from "./code.js";
import { camelCase, Names } from "./names.js";

const KEYWORDS = `arguments async await break case catch class const continue debugger default delete do else enum eval export
  exports extends false finally for function if implements import in instanceof interface let module new null package private
  protected public require return static super switch this throw true try typeof undefined var void while with yield`;
/** The names of callbacks' arguments, and of the globals that generated code uses. */
const LOCALS = "row out group file item Error Infinity NaN process";
const SECTIONS = ["values", "connections", "tasks"] as const;

type Section = (typeof SECTIONS)[number];

interface Declaration {
  readonly name: string;
  readonly value: Code;
  readonly notes: readonly string[];
}

/** One TypeScript file, as it is put together. */
export class Module {
  /** Without its extension. */
  readonly name: string;
  readonly #isShared: boolean;
  readonly #names = new Names("", [...Object.keys(rowfuse), ...`${KEYWORDS} ${LOCALS}`.split(/\s+/)]);
  readonly #sections: Record<Section, Declaration[]> = { values: [], connections: [], tasks: [] };
  /** By local name. */
  readonly #imports = new Map<string, { from: Module; name: string }>();
  readonly #constants = new Map<string, Code>();
  #heading: readonly string[] = [];
  #default: Code | undefined;

  /** @param isShared It exports all that it declares. */
  constructor(name: string, isShared = false) {
    this.name = name;
    this.#isShared = isShared;
  }

  get isEmpty(): boolean {
    return this.#default === undefined && SECTIONS.every((section) => this.#sections[section].length === 0);
  }

  /** A name for something that will be declared later. */
  reserve(wanted: string, noun: string): Code {
    const name = camelCase(wanted, noun);
    const isSaid = name.toLowerCase().endsWith(noun);
    return new Code(this.#names.fresh(this.#names.has(name) && !isSaid ? camelCase(`${name} ${noun}`, noun) : name));
  }

  declare(section: Section, name: Code, value: Value, notes: readonly string[] = []): Code {
    this.#sections[section].push({ name: name.text, value: codeOf(value), notes });
    return name;
  }

  /** Declares a value under a new name. */
  define(section: Section, wanted: string, noun: string, value: Value, notes?: readonly string[]): Code {
    return this.declare(section, this.reserve(wanted, noun), value, notes);
  }

  /** Declares a value only once, however often it is asked for. */
  constant(wanted: string, value: Value): Code {
    const { text } = codeOf(value);
    if (!this.#constants.has(text)) this.#constants.set(text, this.define("connections", wanted, "value", value));
    return this.#constants.get(text) as Code;
  }

  /** The name here of what a module declares, or of its default export. */
  import(from: Module, declared: Code | "default"): Code {
    if (from === this && declared instanceof Code) return declared;
    const name = declared instanceof Code ? declared.text : declared;
    const known = [...this.#imports].find(([, other]) => other.from === from && other.name === name)?.[0];
    const local = known
      ? new Code(known)
      : name === "default"
        ? this.reserve(from.name, "package")
        : this.reserve(name, "shared");
    this.#imports.set(local.text, { from, name });
    return local;
  }

  exportDefault(value: Code, heading: readonly string[]): void {
    this.#default = value;
    this.#heading = heading;
  }

  print(): string {
    const project = new Project({
      useInMemoryFileSystem: true,
      skipLoadingLibFiles: true,
      manipulationSettings: { indentationText: IndentationText.TwoSpaces },
    });
    const declarations = this.#neededDeclarations();
    const file = project.createSourceFile("module.ts", this.#bodyOf(declarations));
    this.#addImports(
      file,
      new Set([...declarations.map(({ value }) => value), this.#default ?? new Code("")].flatMap(namesIn)),
    );
    file.formatText({ indentSize: 2 });
    return [...this.#heading.map((note) => `${comment(note).text}\n\n`), file.getFullText()].join("");
  }

  /** A part that turns out to be unmapped may have declared things that nothing uses. */
  #neededDeclarations(): Declaration[] {
    const used = new Set(namesIn(this.#default ?? new Code("")));
    const all = SECTIONS.flatMap((section) => this.#sections[section]);
    const isNeeded = ({ name }: Declaration) => this.#isShared || used.has(name);
    for (const declaration of all.toReversed())
      if (isNeeded(declaration)) for (const name of namesIn(declaration.value)) used.add(name);
    return all.filter(isNeeded);
  }

  /** Short declarations of one section stand together. */
  #bodyOf(declarations: readonly Declaration[]): string {
    const statements = declarations.map(({ name, value, notes }) =>
      [
        ...notes.map((note) => comment(note).text),
        `${this.#isShared ? "export " : ""}const ${name} = ${value.text};`,
      ].join("\n"),
    );
    const sectionOf = (place: number) =>
      SECTIONS.find((section) => this.#sections[section].includes(declarations[place]));
    const standsApart = (place: number) =>
      place > 0 &&
      (sectionOf(place) !== sectionOf(place - 1) || `${statements[place - 1]}${statements[place]}`.includes("\n"));
    const body = statements.map((statement, place) => `${standsApart(place) ? "\n" : ""}${statement}\n`).join("");
    return this.#default ? `${body}${body && "\n"}export default ${this.#default.text};\n` : body;
  }

  #addImports(file: SourceFile, used: ReadonlySet<string>): void {
    const imports = [...this.#imports].filter(([local]) => used.has(local));
    const byModule = [...new Set(imports.map(([, { from }]) => from))].map((module) => {
      const own = imports.filter(([, { from }]) => from === module);
      const named = own.filter(([, { name }]) => name !== "default");
      return {
        moduleSpecifier: `./${module.name}.js`,
        defaultImport: own.find(([, { name }]) => name === "default")?.[0],
        namedImports: named.map(([local, { name }]) => ({ name, alias: local === name ? undefined : local })),
      };
    });
    const names = Object.keys(rowfuse)
      .filter((name) => used.has(name))
      .sort();
    const own = file.insertImportDeclarations(0, [{ moduleSpecifier: "rowfuse", namedImports: names }, ...byModule])[0];
    if (own.getWidth() > 110)
      own.getFirstDescendantByKindOrThrow(SyntaxKind.NamedImports).replaceWithText(`{\n${names.join(",\n")},\n}`);
  }
}

/** The variables that some code refers to. */
function namesIn({ text }: Code): string[] {
  const names: string[] = [];
  function visit(node: TypeScript.Node): void {
    if (ts.isIdentifier(node)) names.push(node.text);
    else if (ts.isPropertyAccessExpression(node)) visit(node.expression);
    else if (ts.isPropertyAssignment(node)) visit(node.initializer);
    else ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile("code.ts", `(${text}\n)`, ts.ScriptTarget.Latest));
  return names;
}
