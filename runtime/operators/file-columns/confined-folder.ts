import { stat } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { RunError } from "../../../dsl/errors.js";
import { recoveryFailure } from "../../commit/doubt-marks.js";
import { ignoring } from "../../commit/file-system.js";
import { recoverFolder } from "../../commit/recovery.js";
import { resolveTarget } from "../../commit/resolve-target.js";
import { isReservedName } from "../../commit/temporary-names.js";
import { refuse } from "../../values/problem.js";
import { describeSystemError, refuseFolder } from "./file-problems.js";

const IS_WINDOWS = sep === "\\";
/** Devices, alternate streams, and endings that Windows drops. */
const NOT_A_WINDOWS_FILE = /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(\.|$)|[:*?"<>|]|[. ]$/i;

/** A folder that paths from data cannot leave. */
export class ConfinedFolder {
  readonly #name: string;
  readonly #path: string;
  readonly #access: "read" | "write";
  readonly #recoveries = new Map<string, Promise<void>>();
  #root: Promise<string> | undefined;

  /** @param start Where `name` starts, if it is relative. */
  constructor(name: string, start: string, access: "read" | "write") {
    this.#name = name;
    this.#path = resolve(start, name);
    this.#access = access;
  }

  /** The folder's real path. A folder that cannot be used fails the run, as it is no row's fault. */
  root(): Promise<string> {
    this.#root ??= this.#findRoot();
    return this.#root;
  }

  /** The real path that a row's path stands for, which need not exist. Throws a Problem, or a system error. */
  async locate(path: string): Promise<string> {
    const root = await this.root();
    refuseMalformed(path);
    // Not `resolve`: it would fold "link/.." without following the link.
    const target = await resolveTarget(isAbsolute(path) ? path : root + sep + path).catch((error) => {
      // What is wrong with a place outside the folder is not for the row to learn.
      if (![root, this.#path].some((base) => namesBelow(base, resolve(base, path)))) this.#refuseOutside(path);
      throw error;
    });
    const names = namesBelow(root, target) ?? this.#refuseOutside(path);
    if (target === root || /(^|[\\/])\.{0,2}$/.test(path)) refuseFolder(path);
    if (names.some(isReservedName))
      refuse("invalid_path", path, 'has a name that starts with ".rowfuse-", which is reserved');
    if (IS_WINDOWS && names.some((name) => NOT_A_WINDOWS_FILE.test(name))) {
      refuse("invalid_path", path, "has a name that Windows does not take for a file's");
    }
    await this.#recover(dirname(target));
    return target;
  }

  async #findRoot(): Promise<string> {
    const fail = (reason: string, code = `${this.#access}_failed`): never => {
      throw new RunError({ code, reason, file: this.#name, hint: "Check the option folder." });
    };
    const unusable = (error: Error) => fail(`The folder cannot be used: ${describeSystemError(error)}.`);
    const root = await resolveTarget(this.#path).catch(unusable);
    const stats = await stat(root).catch(ignoring("ENOENT")).catch(unusable);
    if (stats === undefined && this.#access === "read") fail("The folder does not exist.", "missing_file");
    if (stats !== undefined && !stats.isDirectory()) fail("This is a file, not a folder.");
    await this.#recover(root);
    return root;
  }

  /** Only the rows tell which folders matter, so a commit that a kill interrupted is finished as each is first met. */
  #recover(folder: string): Promise<void> {
    const recovery =
      this.#recoveries.get(folder) ?? recoverFolder(folder).catch((cause) => Promise.reject(recoveryFailure(cause)));
    this.#recoveries.set(folder, recovery);
    return recovery;
  }

  #refuseOutside(path: string): never {
    const hint = "Correct the path, or give a folder that holds the file. Symbolic links count as where they lead.";
    refuse("outside_folder", path, `leads outside the folder ${JSON.stringify(this.#name)}`, hint);
  }
}

function refuseMalformed(path: string): void {
  if (path === "") refuse("invalid_path", path, "is not a path", "For a row that has no file, give null.");
  if (path.includes("\0")) refuse("invalid_path", path, "has a NUL character");
  if (!IS_WINDOWS && path.includes("\\")) refuse("invalid_path", path, "has a backslash", 'Separate folders with "/".');
}

/** The names that lead from a folder down to a path, or undefined if the path is not below it. */
function namesBelow(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path);
  const names = way.split(sep);
  return isAbsolute(way) || names[0] === ".." ? undefined : names;
}
