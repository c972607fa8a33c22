// A symbolic link gives a file a second name, by which another task may reach it.
import { realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { isFolder, type Touch } from "./touches.js";

/** Adds, for each touch that goes through a link, the same touch of where that leads. */
export function withRealPaths(touches: readonly Touch[]): Touch[] {
  return touches.flatMap((touch) => {
    if (touch.database !== undefined || touch.does === "acts") return touch;
    // To move or delete a link leaves the file that it leads to.
    const takesLink = touch.does === "empties" && !isFolder(touch);
    const real = takesLink ? inRealFolder(touch.name) : realPathOf(touch.name);
    const name = isFolder(touch) ? join(real, sep) : real;
    return name === touch.name ? touch : [touch, { ...touch, name }];
  });
}

/** Follows links as far as the path exists. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return inRealFolder(path);
  }
}

const inRealFolder = (path: string) =>
  dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
