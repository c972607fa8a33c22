// A workbook as the source sees it, whichever file format it came from.
import type { Area } from "./addresses.js";
import type { DigitMask } from "./digit-masks.js";

const NO_CELLS: readonly Cell[] = [];

/** What a number's format says that it is. */
export type Meaning = "date" | "timestamp" | "time" | "duration" | DigitMask;

/** A class, for the reason that `SheetRow` is. */
class FormattedNumber {
  readonly kind = "formatted";
  readonly value: number;
  readonly meaning: Meaning;

  constructor(value: number, meaning: Meaning) {
    this.value = value;
    this.meaning = meaning;
  }
}

type SpecialCell =
  | FormattedNumber
  /** A whole number that is stored with more digits than a double keeps. */
  | { readonly kind: "digits"; readonly digits: string; readonly mask?: DigitMask }
  | { readonly kind: "error"; readonly text: string }
  | { readonly kind: "uncalculated" };

export type Cell = string | number | boolean | SpecialCell | undefined;

/**
 * A streamed row and its cells come from no literal. V8 can see the first rows outlive a collection, and would then put
 * all that those literals make in its old space, where 100 MB of them pile up.
 */
export class SheetRow {
  readonly number: number;
  /** By column. */
  readonly cells: Cell[] = NO_CELLS.slice();

  constructor(number: number) {
    this.number = number;
  }
}

/** What Insert > Table makes. Its area includes its header and its totals. */
export interface ExcelTable {
  readonly name: string;
  readonly area: Area;
  readonly hasTotals: boolean;
}

export interface Sheet {
  readonly name: string;
  readonly isVisible: boolean;
  /** A chart has a tab too. */
  readonly hasCells: boolean;
  readonly tables: readonly ExcelTable[];
  /** The rows that have cells, in order, some at a time. `merges` is filled by the time they end. */
  rows(merges?: Area[]): AsyncIterable<readonly SheetRow[]>;
}

interface DefinedName {
  readonly name: string;
  readonly formula: string;
  /** The index of the sheet that it belongs to, if not to the whole workbook. */
  readonly scope?: number;
}

export interface Workbook {
  readonly file: string;
  readonly is1904: boolean;
  readonly sheets: readonly Sheet[];
  readonly names: readonly DefinedName[];
  close(): void;
}

export const numberCell = (value: number, meaning: Meaning | undefined): Cell =>
  meaning === undefined ? value : new FormattedNumber(value, meaning);

/** Excel takes names that differ only in case for the same. */
export const isSameName = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();
