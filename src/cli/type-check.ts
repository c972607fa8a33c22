// The loader only strips types, so `rowfuse check` has the compiler look at them.
import { realpath, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { ts as TypeScript } from "ts-morph";
import { CompileError } from "../../dsl/errors.js";
import { counted, printable } from "../../dsl/wording.js";
import { Project, ts } from "../ts-morph.js";

const require = createRequire(import.meta.url);

/** Where ts-morph pretends that its copy of the standard library is. */
const LIBRARY_FOLDER = "/node_modules/typescript/lib";
const MOST_ERRORS_SHOWN = 50;
/** That a tsconfig.json lists no files, which does not matter here. */
const NO_INPUTS = [18002, 18003];

/** Strict, and as free with imports as the loader is. */
const DEFAULTS: TypeScript.CompilerOptions = {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  lib: ["lib.esnext.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
};

/** Throws the type errors in a file and in the user's files that it imports. It runs none of them. */
export async function typeCheck(file: string): Promise<void> {
  // The loader says what is wrong with such a path.
  if (!(await stat(file).catch(() => undefined))?.isFile()) return;
  const entry = await realpath(file);
  const { options, fileNames } = configurationFor(dirname(entry));
  // A project's own declaration files apply without being imported.
  const roots = [entry, ...fileNames.filter((name) => /\.d\.[cm]?ts$/.test(name))];
  const program = programOf(roots, adapted(options, dirname(entry)));
  const checked = program
    .getSourceFiles()
    .filter((source) => !source.isDeclarationFile && !program.isSourceFileFromExternalLibrary(source))
    .filter(({ fileName }) => options.checkJs || !/\.[cm]?jsx?$/.test(fileName));
  refuseAny(checked.flatMap((source) => program.getSyntacticDiagnostics(source)));
  refuseAny(checked.flatMap((source) => program.getSemanticDiagnostics(source)));
}

/** A Project's own program ignores package.json's "type", so a Project serves only to read the standard library. */
function programOf(roots: readonly string[], options: TypeScript.CompilerOptions): TypeScript.Program {
  const { readFile } = new Project().getModuleResolutionHost();
  const host = Object.assign(ts.createCompilerHost(options), {
    readFile: (path: string) => (path.startsWith(LIBRARY_FOLDER) ? readFile(path) : ts.sys.readFile(path)),
    getDefaultLibLocation: () => LIBRARY_FOLDER,
    getDefaultLibFileName: () => `${LIBRARY_FOLDER}/${ts.getDefaultLibFileName(options)}`,
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeErrors,
  });
  return ts.createProgram(roots, options, host);
}

function configurationFor(folder: string): Pick<TypeScript.ParsedCommandLine, "options" | "fileNames"> {
  const path = ts.findConfigFile(folder, ts.sys.fileExists);
  if (path === undefined) return { options: DEFAULTS, fileNames: [] };
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (error: TypeScript.Diagnostic) => refuseAny([error]) };
  const parsed = ts.getParsedCommandLineOfConfigFile(path, undefined, host) as TypeScript.ParsedCommandLine;
  const errors = ts.getConfigFileParsingDiagnostics(parsed).filter(({ code }) => !NO_INPUTS.includes(code));
  refuseAny(errors, path);
  return parsed;
}

/** The file gets this very copy of rowfuse, and Node's types from here unless its project has them. */
function adapted(options: TypeScript.CompilerOptions, folder: string): TypeScript.CompilerOptions {
  const typesOf = (module: string) => [fileURLToPath(new URL(`types/src/${module}.d.ts`, import.meta.url))];
  const projectRoots = ts.getEffectiveTypeRoots(options, { getCurrentDirectory: () => folder }) ?? [];
  return {
    ...options,
    paths: { ...options.paths, rowfuse: typesOf("index"), "rowfuse/arquero": typesOf("arquero") },
    typeRoots: [...projectRoots, dirname(dirname(require.resolve("@types/node/package.json")))],
    types: [...(options.types ?? []), "node"],
    allowJs: true,
    // Nothing is built, so it does not matter where the files are.
    noEmit: true,
    noCheck: false,
    composite: false,
    rootDir: undefined,
    outDir: undefined,
  };
}

/** @param configuration The tsconfig.json, if it is what they are about. */
function refuseAny(diagnostics: readonly TypeScript.Diagnostic[], configuration?: string): void {
  const errors = diagnostics.filter(({ category }) => category === ts.DiagnosticCategory.Error);
  if (errors.length === 0) return;
  const shown = errors.length > MOST_ERRORS_SHOWN ? ` These are the first ${MOST_ERRORS_SHOWN}.` : "";
  const lines = errors.slice(0, MOST_ERRORS_SHOWN).flatMap((error) => linesOf(error, configuration));
  const reason = [`The type check found ${counted(errors.length, "error")}.${shown}`, ...lines.map(printable)];
  throw new CompileError({ code: "type_error", reason: reason.join("\n") });
}

function linesOf({ file, start = 0, messageText }: TypeScript.Diagnostic, configuration = "tsconfig.json"): string[] {
  const { line, character } = file?.getLineAndCharacterOfPosition(start) ?? { line: 0, character: 0 };
  const place = `${relative(".", file?.fileName ?? configuration)}:${line + 1}:${character + 1}`;
  return `${place}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`.split("\n");
}
