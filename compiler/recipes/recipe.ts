// What a callback or an expression does, where that is only to cut, join, recase or compare text.

/** None gives null. Where the callback would meet a null that no recipe asks about, it is called. */
export type TextRecipe =
  | { readonly kind: "column"; readonly name: string }
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "join"; readonly parts: readonly TextRecipe[] }
  | { readonly kind: "toUpperCase" | "toLowerCase"; readonly of: TextRecipe }
  | { readonly kind: "trim" | "trimStart" | "trimEnd"; readonly of: TextRecipe; readonly onlySpaces?: true }
  | { readonly kind: "slice"; readonly of: TextRecipe; readonly from: number; readonly to: number | undefined }
  | { readonly kind: "choose"; readonly test: TestRecipe; readonly ifSo: TextRecipe; readonly ifNot: TextRecipe };

export type TestRecipe =
  | { readonly kind: "isNull"; readonly name: string }
  | {
      readonly kind: "equals" | "startsWith" | "endsWith" | "includes";
      readonly of: TextRecipe;
      readonly part: TextRecipe;
    }
  | { readonly kind: "not"; readonly test: TestRecipe }
  | { readonly kind: "and" | "or"; readonly tests: readonly [TestRecipe, TestRecipe] };

export type Recipe = { readonly text: TextRecipe } | { readonly test: TestRecipe };

/** A longer one would be too much code to be worth having twice. */
export const MOST_NODES = 200;
export const LARGEST_INDEX = 2 ** 29;

class Uncovered extends Error {}

/** Gives up, at the first thing that no recipe covers. */
export function uncovered(): never {
  throw new Uncovered();
}

export function ifCovered(read: () => Recipe): Recipe | undefined {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof Uncovered) return undefined;
    throw thrown;
  }
}

export const literal = (text: string): TextRecipe => (text.isWellFormed() ? { kind: "literal", text } : uncovered());
