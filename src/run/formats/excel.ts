import type { ExcelOptions, ExcelSpec } from "../../../dsl/endpoints/excel-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { type Connectors, choiceOf, fileColumnOf, pathOf } from "../connector-settings.js";
import { flagOf, refuseUnknownOptions } from "../options.js";

const FOR_READING: readonly (keyof ExcelOptions)[] = ["range", "skipRows", "skipFooter", "merged", "fileColumn"];
const OPTIONS = ["sheet", "header", "inexact", "keepOtherSheets", "append", ...FOR_READING];
const SHEET_NAME = /^(?!'|history$)[^\\/?*[\]:\p{Cc}\uFFFE\uFFFF]+(?<!')$/iu;
const LONGEST_SHEET_NAME = 31;

export const connectors: Connectors<ExcelSpec> = {
  async source(spec, { parameters, folder }, columns) {
    const { options } = spec;
    refuseUnknownOptions(options, OPTIONS);
    const sheet = options.sheet as string | number | undefined;
    if (sheet !== undefined && typeof sheet !== "string" && !(Number.isInteger(sheet) && sheet >= 1)) {
      throw invalidOption("sheet", sheet, "Give a name, or a place among the tabs. The first is 1.");
    }
    const { range } = options;
    if (range !== undefined && typeof range !== "string") {
      throw invalidOption("range", range, 'Give cells such as "B3:F90", or a defined name or table.');
    }
    const { ExcelSource } = await import("../../../runtime/connectors/excel/excel-source.js");
    return new ExcelSource(inputPlace(pathOf(spec, parameters), folder), {
      sheet,
      range,
      header: flagOf("header", options.header),
      skipRows: rowCountOf("skipRows", options.skipRows),
      skipFooter: rowCountOf("skipFooter", options.skipFooter),
      merged: choiceOf("merged", options.merged, ["repeat", "once"]),
      fileColumn: fileColumnOf(options, columns),
    });
  },

  async destination(spec, { parameters, folder }) {
    const { options } = spec;
    refuseUnknownOptions(options, OPTIONS);
    const misplaced = FOR_READING.find((option) => options[option] !== undefined);
    if (misplaced) throw invalidOption(misplaced, options[misplaced], "It is for reading. A sheet is written from A1.");
    const path = pathOf(spec, parameters);
    const { sheet } = options;
    if (sheet !== undefined && !isSheetName(sheet)) {
      const hint = `Give a name of 1 to ${LONGEST_SHEET_NAME} characters, without \\ / ? * [ ] : or ' at an end, and not "History".`;
      throw invalidOption("sheet", sheet, hint);
    }
    const append = flagOf("append", options.append ?? false);
    const keepOtherSheets = flagOf("keepOtherSheets", options.keepOtherSheets ?? (append || sheet !== undefined));
    if (append && !keepOtherSheets) throw invalidOption("keepOtherSheets", false, "With append, leave it out.");
    const { ExcelDestination } = await import("../../../runtime/connectors/excel/excel-destination.js");
    return new ExcelDestination(path, folder, {
      sheet,
      header: flagOf("header", options.header),
      inexact: choiceOf("inexact", options.inexact, ["fail", "text"]) ?? "fail",
      keepOtherSheets,
      append,
    });
  },
};

function isSheetName(given: unknown): given is string {
  const isText = typeof given === "string" && given.isWellFormed();
  return isText && given.length <= LONGEST_SHEET_NAME && SHEET_NAME.test(given);
}

function rowCountOf(option: string, given: unknown): number | undefined {
  if (given === undefined || (Number.isSafeInteger(given) && (given as number) >= 0)) return given as number;
  throw invalidOption(option, given, "Give a whole number of rows.");
}
