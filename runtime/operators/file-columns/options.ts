import type { IfExists, TextEncoding } from "../../../dsl/steps/file-column-types.js";
import { invalidOption } from "../../values/invalid-option.js";
import { showValue } from "../../values/problem.js";
import { bytesOf } from "../../values/sizes.js";
import { ENCODINGS, hasByteOrderMark } from "./text-files.js";

export interface FileColumnOptions {
  readonly folder: string;
  readonly windowsPaths: boolean;
  readonly encoding: TextEncoding;
  readonly expectBom: boolean;
  readonly bom: boolean;
  readonly ifExists: IfExists;
  readonly maxSize: number;
}

const LARGEST_FILE = 256 * 2 ** 20;

/** Checks the options' values and fills in defaults: when a step is compiled, and again once its Refs have values. */
export function checkedOptions(given: Readonly<Record<string, unknown>>): FileColumnOptions {
  function refuse(option: string, hint: string): never {
    throw invalidOption(option, given[option], hint);
  }
  function oneOf<const Choice>(option: string, choices: readonly Choice[]): Choice {
    const value = (given[option] ?? choices[0]) as Choice;
    return choices.includes(value) ? value : refuse(option, `Use ${choices.map(showValue).join(" or ")}.`);
  }

  const { folder } = given;
  if (typeof folder !== "string" || folder === "" || folder.includes("\0")) {
    refuse("folder", "Give the folder that the files must be in, as text or a Ref to text.");
  }
  const encoding = oneOf("encoding", ENCODINGS);
  const [expectBom, bom] = ["expectBom", "bom"].map((option) => {
    const isOn = oneOf(option, [false, true]);
    return isOn && !hasByteOrderMark(encoding) ? refuse(option, `${encoding} has no byte order mark.`) : isOn;
  });
  const maxSize = bytesOf("maxSize", given.maxSize ?? "16MB", LARGEST_FILE);
  const windowsPaths = oneOf("windowsPaths", [false, true]);
  return {
    folder,
    windowsPaths,
    encoding,
    expectBom,
    bom,
    maxSize,
    ifExists: oneOf("ifExists", ["fail", "append", "truncate"]),
  };
}
