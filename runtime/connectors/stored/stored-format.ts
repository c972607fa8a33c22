// The two formats that are stored in frames, and why a file of either is refused.

import { RunError } from "../../../dsl/errors.js";
import { emptyFile } from "../read-errors.js";

export interface StoredFormat {
  readonly magic: Buffer;
  readonly version: number;
  readonly noun: string;
  /** The function that makes its endpoint. */
  readonly builder: string;
  /** How the name of SSIS's own kind of file ends. */
  readonly ssisExtension: string;
  readonly codes: { readonly foreign: string; readonly newer: string; readonly damaged: string };
}

export const CACHE: StoredFormat = {
  magic: Buffer.from("\x89RFCACHE", "latin1"),
  version: 1,
  noun: "cache",
  builder: "cache",
  ssisExtension: ".caw",
  codes: { foreign: "not_a_cache", newer: "newer_cache", damaged: "damaged_cache" },
};

export const RAW: StoredFormat = {
  magic: Buffer.from("\x89RFRAW\r\n", "latin1"),
  version: 1,
  noun: "raw file",
  builder: "raw",
  ssisExtension: ".raw",
  codes: { foreign: "not_a_raw_file", newer: "newer_raw_file", damaged: "damaged_raw_file" },
};

type File = string | undefined;

const writeAgain = (noun: string) => `Run the flow that writes this ${noun} again.`;

/** @param detail Finishes the sentence "The cache is damaged: ...". */
export function damaged({ noun, codes }: StoredFormat, file: File, detail: string): RunError {
  const reason = `The ${noun} is damaged: ${detail}.`;
  return new RunError({ code: codes.damaged, reason, file, hint: writeAgain(noun) });
}

export function cutShort({ noun, codes }: StoredFormat, file: File, size: number): RunError {
  const reason = `The ${noun} is cut short: it stops at byte ${size}, before its end marker.`;
  return new RunError({ code: codes.damaged, reason, file, hint: `Copy the whole file, or write the ${noun} again.` });
}

/** @param start The file's first bytes. */
export function foreign({ noun, builder, ssisExtension, codes }: StoredFormat, file: File, start: Buffer): RunError {
  if (start.length === 0) return emptyFile(file, writeAgain(noun));
  const refusal = (reason: string, hint: string) => new RunError({ code: codes.foreign, reason, file, hint });
  const other = [CACHE, RAW].find(({ magic }) => magic.equals(start.subarray(0, magic.length)));
  if (other) return refusal(`The file is a ${other.noun}, not a ${noun}.`, `Read it with ${other.builder}().`);
  if (file?.toLowerCase().endsWith(ssisExtension)) {
    const hint = `SSIS's own ${ssisExtension} files cannot be read. Write the ${noun} anew from its source, with flow.to(${builder}(...)).`;
    return refusal(`The file is not a rowfuse ${noun}.`, hint);
  }
  if (/^\P{Cc}*$/u.test(start.toString().replace(/\s/g, ""))) {
    return refusal(`The file is text, not a rowfuse ${noun}.`, "Read it with csv() or jsonLines().");
  }
  return refusal(`The file is not a rowfuse ${noun}.`, `Give a file that flow.to(${builder}(...)) wrote.`);
}

export function otherVersion({ noun, version, codes }: StoredFormat, file: File, found: number): RunError {
  const reason = `The ${noun} is in format version ${found}, and this release of rowfuse reads version ${version}.`;
  const hint = `Upgrade rowfuse, or write the ${noun} with this release.`;
  return new RunError({ code: codes.newer, reason, file, hint });
}
