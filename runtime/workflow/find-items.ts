// What a for-each loop goes over.

import { join, parse, resolve } from "node:path";
import type { Endpoint } from "../../dsl/endpoints/endpoint.js";
import { RunError } from "../../dsl/errors.js";
import type { ItemSource } from "../../dsl/workflow/actions.js";
import { unmapped } from "../../dsl/workflow/windows-path.js";
import { findFiles, hasScheme } from "../connectors/input-files.js";
import { checkFlag } from "../values/check-flag.js";
import { invalidOption } from "../values/invalid-option.js";
import { enumerateFiles } from "../windows/enumerate-files.js";
import { matcherOf } from "../windows/file-mask.js";
import type { Row } from "./checkpoint/slots.js";
import type { Resolver } from "./values/resolver.js";

export interface Finder {
  readonly values: Resolver;
  readonly folder: string;
  /** The checkpoint's file, which is no item. */
  readonly checkpoint?: string;
  /** Called if it finds no files. */
  warn(message: string): void;
  readRows(endpoint: Endpoint): Promise<readonly Row[]>;
}

export const BOUNDS = ["from", "to", "step"] as const;

/** @param rows What `findItems` gave. */
export function listOf(source: ItemSource, rows: readonly Row[]): { length: number; at(index: number): Row } {
  if (source.kind !== "range") return { length: rows.length, at: (index) => rows[index] };
  const { from, to, step } = rows[0] as Record<(typeof BOUNDS)[number], number>;
  return { length: Math.max(0, Math.floor((to - from) / step) + 1), at: (index) => ({ number: from + index * step }) };
}

/** Of a range, it gives only the bounds. */
export async function findItems(source: ItemSource, loop: Finder): Promise<readonly Row[]> {
  if (source.kind === "files") return filesMatching(loop, loop.values.resolve(source.pattern));
  if (source.kind === "windowsFiles") return filesInFolder(loop, source);
  if (source.kind === "rows") return loop.readRows(source.endpoint);
  const bounds = BOUNDS.map((name) => {
    const bound = loop.values.resolve(source[name]);
    if (Number.isSafeInteger(bound) && (name !== "step" || bound !== 0)) return [name, bound];
    throw invalidOption(name, bound, "A range takes whole numbers, and a step other than 0.");
  });
  return [Object.fromEntries(bounds)];
}

async function filesMatching(loop: Finder, pattern: unknown): Promise<Row[]> {
  if (typeof pattern !== "string" || pattern === "" || hasScheme(pattern)) {
    throw invalidOption("pattern", pattern, 'Give the pattern of local files, such as "in/*.csv".');
  }
  const files = await findFiles(pattern, loop.folder).catch((error) => {
    if (!(error instanceof RunError && error.code === "missing_file")) throw error;
    loop.warn(`No file matches ${pattern}.`);
    return [];
  });
  return files.map(({ name: path }) => {
    const { dir, base, name, ext } = parse(path);
    return { path, folder: dir || ".", name: base, stem: name, extension: ext };
  });
}

async function filesInFolder(loop: Finder, source: ItemSource & { kind: "windowsFiles" }): Promise<Row[]> {
  const { values } = loop;
  const [given, mask] = [values.resolve(unmapped(source.folder)), values.resolve(source.mask) ?? ""];
  if (typeof given !== "string" || hasScheme(given)) throw invalidOption("folder", given, "Give a folder's path.");
  if (typeof mask !== "string") throw invalidOption("mask", mask, 'Give text, such as "*.csv".');
  const fits = matcherOf(mask);
  const checkpoint = loop.checkpoint && resolve(loop.folder, loop.checkpoint);
  const search = {
    subfolders: checkFlag("subfolders", values.resolve(source.subfolders)),
    takes: (name: string, folder: string) => fits(name) && join(folder, name) !== checkpoint,
  };
  // An empty Ref must not stand for the working folder.
  const local = given === "" ? undefined : resolve(loop.folder, values.inputs.paths.localOf(given));
  const files = local === undefined ? undefined : await enumerateFiles(given, local, search);
  if (files === undefined) loop.warn(`There is no folder ${given || '""'}.`);
  if (files?.length === 0) loop.warn(`No file in ${given} matches ${mask || "*"}.`);
  return files?.map((file) => ({ ...file })) ?? [];
}
