// The files and tables that a task's own work reads and writes, as far as its settings say.
import { basename, dirname, join, normalize, posix, sep } from "node:path";
import type { DatabaseSpec, TableSpec } from "../../dsl/endpoints/database-spec.js";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { Sql, SqlPart } from "../../dsl/endpoints/sql.js";
import type { Operation } from "../../dsl/workflow/actions.js";
import type { FileSystemSettings } from "../../dsl/workflow/operations/file-system.js";
import { hasScheme } from "../connectors/input-files.js";
import { partsOfName } from "../databases/table-name.js";
import { tablesIn } from "../databases/tables-in-sql.js";
import { hasWildcard, matcherOf } from "./operations/wildcards.js";
import type { TaskPlan } from "./plan.js";
import { isDevice, pathOfEndpoint, targetOf } from "./targets.js";

/**
 * What a write does to the rows or files that another task puts there. What `adds` or `logs` leaves them. What
 * `updates` or `deletes` reaches some of them, and the others reach all.
 */
export type Write = "adds" | "logs" | "updates" | "deletes" | "clears" | "moves" | "replaces";

export interface Touch {
  /**
   * Doing it again `adds` more, where what `changes` or `replaces` comes to the same. What `revises` keeps a history,
   * which a repeat leaves alone only if nothing came between. What `acts` cannot be seen through.
   */
  readonly does: "reads" | "adds" | "revises" | "changes" | "replaces" | "empties" | "acts";
  /** A table, a path or a pattern, or for an act, what it is in words. A folder's path ends with a separator. */
  readonly name: string;
  readonly database?: string;
  /** Whether it may be about other rows than another task's. */
  readonly isKeyed?: boolean;
  /** Left out where that is not sure. */
  readonly writes?: readonly Write[];
  /** Set if it writes only that sheet. In lower case. */
  readonly sheet?: string;
  /** For a file that is moved here: where from. It is empty for a server. */
  readonly from?: string;
}

/** Each gives undefined for what is not known. */
export interface Knowledge {
  settingOf(setting: unknown): unknown;
  /** For a setting whose value matters, as that of SQL does, so that no label can stand for it. */
  textOf(setting: unknown): unknown;
  pathOf(given: string): string;
  /** For what `pathOf` gave. */
  isFolder(path: string): boolean | undefined;
  databaseOf(spec: DatabaseSpec): string | undefined;
}

const DEFAULT_SCHEMAS = ["dbo", "public", "main"];

const WRITES_OF_MODE = {
  append: ["adds"],
  upsert: ["adds"],
  replace: ["replaces"],
  delete: ["deletes"],
  changes: ["deletes", "adds"],
} as const;

export function touchesOf(plan: TaskPlan, known: Knowledge): Touch[] {
  const { action } = plan;
  if (action.kind === "script") return [{ does: "acts", name: "ran a script" }];
  if (action.kind === "operation") return ofOperation(action, known);
  if (action.kind === "forEach" && action.items.kind === "files") return atPath("reads", action.items.pattern, known);
  if (action.kind === "forEach" && action.items.kind === "windowsFiles") {
    const [folder, mask] = [action.items.folder, action.items.mask].map(known.settingOf);
    return folder ? atPath("reads", join(String(folder), String(mask || "*")), known) : [];
  }
  const read = plan.sources.flatMap((spec) => ofSource(spec, known));
  const written = plan.destinations.flatMap((spec) => ofDestination(spec, known));
  const isBuiltOn = (touch: Touch) => read.some((other) => other.does === "reads" && overlap(other, touch));
  return [
    ...read,
    ...plan.statements.flatMap(({ database, statement }) => ofSql(database, statement, known)),
    ...written.map(
      ({ isIdempotent, ...touch }): Touch => (!isIdempotent && isBuiltOn(touch) ? { ...touch, does: "adds" } : touch),
    ),
  ];
}

export const isFolder = ({ name, database }: Pick<Touch, "name" | "database">): boolean =>
  database === undefined && name.endsWith(sep);

export const isPattern = (touch: Pick<Touch, "name" | "database">): boolean =>
  touch.database === undefined && (isFolder(touch) || hasWildcard(touch.name));

export const placeOf = ({ database = "", name }: Pick<Touch, "name" | "database">): string => `${database}\n${name}`;

export const titleOf = ({ database, name }: Pick<Touch, "name" | "database">): string =>
  database === undefined ? name : `the table ${name}`;

/** Whether a folder, a pattern or a path takes in a path. Wildcards skip hidden names, as a source's do. */
export function covers(outer: string, path: string): boolean {
  if (outer.endsWith(sep)) return path.startsWith(outer);
  if (outer === path || !hasWildcard(outer)) return outer === path;
  const fits = ([part, ...parts]: string[], names: string[]): boolean => {
    if (part === undefined || names.length === 0) return part === undefined && names.length === 0;
    const isSkipped = names[0].startsWith(".") && !part.startsWith(".");
    if (part !== "**")
      return (
        !isSkipped &&
        (hasWildcard(part) ? matcherOf(part).test(names[0]) : part === names[0]) &&
        fits(parts, names.slice(1))
      );
    return (
      fits(parts, names) ||
      (!isSkipped && ((parts.length === 0 && names.length === 1) || fits([part, ...parts], names.slice(1))))
    );
  };
  return fits(outer.split(sep), path.split(sep));
}

/** Whether a write is sure to reach what is read. Files that come by a pattern or in a folder need not be those. */
export function overlap(read: Touch, write: Touch): boolean {
  if (read.database !== write.database || read.database !== undefined) return placeOf(read) === placeOf(write);
  if (isFolder(write) && write.does !== "empties") return false;
  return (
    covers(read.name, write.name) || ((write.does === "empties" || isPattern(read)) && covers(write.name, read.name))
  );
}

function atPath(does: Touch["does"], setting: unknown, known: Knowledge, ending = ""): Touch[] {
  const path = known.settingOf(setting);
  if (typeof path !== "string" || path === "" || hasScheme(path) || isDevice(path)) return [];
  return [{ does, name: normalize(known.pathOf(path)).replace(/[\\/]$/, "") + ending }];
}

function atTable(does: Touch["does"], spec: DatabaseSpec, parts: readonly string[], known: Knowledge): Touch[] {
  const database = known.databaseOf(spec);
  const names = parts.map((part) => (spec.dialect === "postgres" ? part : part.toLowerCase()));
  const name = names.slice(names.length === 2 && DEFAULT_SCHEMAS.includes(names[0]) ? 1 : 0).join(".");
  return database === undefined ? [] : [{ does, database, name: does === "acts" ? "ran SQL that may add rows" : name }];
}

function ofTable(does: Touch["does"], { database, name }: TableSpec, known: Knowledge): Touch[] {
  try {
    return atTable(
      does,
      database,
      partsOfName(Array.isArray(name) ? name.map(known.settingOf) : known.settingOf(name)),
      known,
    );
  } catch {
    // The name is not known yet, or its task will refuse it.
    return [];
  }
}

function ofSource(spec: EndpointSpec, known: Knowledge): Touch[] {
  if (spec.kind === "table") return ofTable("reads", spec, known);
  return spec.kind === "query"
    ? ofSql(spec.database, spec.statement, known)
    : atPath("reads", pathOfEndpoint(spec), known);
}

/** `isIdempotent` is set if that holds even when its rows come from what it writes. */
function ofDestination(spec: EndpointSpec, known: Knowledge): (Touch & { isIdempotent?: boolean })[] {
  if (spec.kind === "table") {
    const { mode = "append" } = spec.options;
    const does = spec.dimension ? "revises" : mode === "append" ? "adds" : mode === "replace" ? "replaces" : "changes";
    return ofTable(does, spec, known).map((touch) => ({
      ...touch,
      writes: WRITES_OF_MODE[mode],
      isIdempotent: mode === "delete",
    }));
  }
  const target = targetOf(spec, known.settingOf);
  // Writing any sheet replaces the whole workbook, but keeps the rows of the others.
  const does = target?.keepsOld ? "adds" : target?.sheet === undefined ? "replaces" : "changes";
  let isSure = true;
  const sure = targetOf(spec, (setting) => {
    const value = setting === pathOfEndpoint(spec) ? setting : known.textOf(setting);
    isSure &&= value !== undefined || setting === undefined;
    return value;
  });
  const writes: Write[] = isSure ? [sure?.keepsOld ? "adds" : "replaces"] : [];
  const sheet = sure?.sheet === undefined ? undefined : String(sure.sheet || "Sheet1").toLowerCase();
  return atPath(does, target?.path, known).map((touch) => ({
    ...touch,
    writes,
    sheet,
    isIdempotent: does === "changes",
  }));
}

function ofSql(database: DatabaseSpec, statement: Sql, known: Knowledge): Touch[] {
  const parts = statement.parts.map((part) => {
    if (typeof part === "string" || !("text" in part || part.kind === "identifier")) return part;
    const text = "text" in part ? known.textOf(part.text) : known.settingOf(part.name);
    return typeof text !== "string" ? undefined : "text" in part ? text : { ...part, name: text };
  });
  if (parts.includes(undefined)) return [];
  return tablesIn(parts as SqlPart[], database.dialect).flatMap(({ does, table, writes, isKeyed }) =>
    atTable(does, database, table, known).map((touch) => ({ ...touch, writes: writes && [writes], isKeyed })),
  );
}

function ofOperation({ family, settings, target, reads }: Operation, known: Knowledge): Touch[] {
  if (family === "process") return [{ does: "acts", name: "ran a program" }];
  if (family === "download") {
    const writes = puttingFile((settings() as Record<string, unknown>).overwrite, known);
    return atPath("replaces", target, known).map((touch) => ({ ...touch, writes }));
  }
  if (family === "fileSystem") return ofFileTask(settings() as FileSystemSettings, known);
  const read = (reads?.() ?? []).flatMap((path) => atPath("reads", path, known));
  if (family === "mail") return [...read, { does: "acts", name: "sent a mail" }];
  const { action, remote, overwrite, remove } = settings() as Record<string, unknown>;
  if (action === "send") return known.settingOf(overwrite) ? read : [...read, { does: "acts", name: "sent files" }];
  const [pattern, folder] = [remote, target].map(known.settingOf);
  if (action !== "receive" || typeof pattern !== "string" || typeof folder !== "string") return [];
  const from = known.settingOf(remove) ? "" : undefined;
  const writes = puttingFile(!hasWildcard(pattern) && overwrite, known);
  return atPath("changes", join(folder, posix.basename(pattern)), known).map((touch) => ({ ...touch, writes, from }));
}

/** Without `overwrite`, a task fails where it would replace a file. */
const puttingFile = (overwrite: unknown, known: Knowledge): Write[] => [
  known.textOf(overwrite) === true ? "replaces" : "adds",
];

function ofFileTask({ verb, path, to, overwrite }: FileSystemSettings, known: Knowledge): Touch[] {
  if (verb === "createFolder" || verb === "setAttributes") return [];
  const ending = verb.endsWith("Folder") ? sep : "";
  const taking: Write[] = verb.startsWith("copy") ? [] : [to === undefined ? "clears" : "moves"];
  const [source] = atPath(taking.length === 0 ? "reads" : "empties", path, known, ending).map((touch) => ({
    ...touch,
    writes: taking,
  }));
  const given = known.settingOf(to);
  if (source === undefined || typeof given !== "string") return source ? [source] : [];
  // Only the file system knows whether a target is a folder to go into.
  const targets =
    verb === "renameFile"
      ? [join(dirname(source.name), given)]
      : ending
        ? [given]
        : [...(/[\\/]$/.test(given) ? [] : [given]), join(given, basename(source.name))];
  const from = source.does === "empties" ? source.name : undefined;
  const made = targets.flatMap((target) => atPath(ending ? "changes" : "replaces", target, known, ending));
  const isInto = made.length > 1 && known.isFolder(made[0].name);
  const sure = isInto === undefined ? undefined : made[isInto ? 1 : 0];
  const writes = puttingFile(!ending && overwrite, known);
  return [source, ...made.map((touch) => ({ ...touch, writes: touch === sure ? writes : [], from }))];
}
