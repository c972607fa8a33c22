import { RunError } from "../../../dsl/errors.js";

export function tooLarge(file: string, what: string, limit: string): RunError {
  const hint = "Split the workbook, or save the sheet as CSV.";
  return new RunError({ code: "workbook_too_large", reason: `${what} is past the limit of ${limit}.`, file, hint });
}

export function sheetFull(file: string, sheet: string, most: number, what: "rows" | "columns"): RunError {
  const reason = `The sheet ${JSON.stringify(sheet)} would have more than the ${most} ${what} that Excel allows.`;
  return new RunError({ code: "sheet_full", reason, file, hint: `Split the ${what} among sheets, or write CSV.` });
}

export const megabytes = (bytes: number): string => `${bytes / 2 ** 20} MB`;

export function invalidWorkbook(file: string, reason: string, hint = "Open it in Excel, and save it again as .xlsx.") {
  return new RunError({ code: "invalid_workbook", reason, file, hint });
}

/** Words whatever a library or a reader threw about a workbook's bytes. */
export function damaged(file: string, cause: unknown): RunError {
  if (cause instanceof RunError) return cause;
  const message = cause instanceof Error ? cause.message : String(cause);
  return invalidWorkbook(file, `The workbook is damaged: ${message.replace(/\.?$/, ".")}`);
}
