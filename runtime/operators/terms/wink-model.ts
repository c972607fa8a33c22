// The parts of winkNLP's English model that its own types leave out. Its version is pinned for their sake.
import model from "wink-eng-lite-web-model";

/** A pattern's source and flags, and the type of the tokens that it finds. */
export type TokenPattern = [source: string, flags: string, type: number];

interface Core {
  readonly lexicon: Uint32Array;
  readonly packing: {
    readonly size: number;
    readonly layout: Record<string, [offset: number, mask: number, shift: number]>;
    /** The features that are worked out for a word that the lexicon lacks. */
    efList: string[];
  };
  readonly features: {
    readonly lexeme: { readonly list: string[]; readonly hash: Record<string, number | undefined> };
    readonly posClusters: { readonly list: Set<number>[] };
  };
  readonly pos: { readonly list: string[] };
  readonly tcat: { readonly list: string[] };
  readonly trex: Record<"ltc" | "rtc", TokenPattern[]>;
}

/** A new copy each time. */
export const loadCore = model.core as () => Core;

const addons = model.addons as { lemmatize(word: string, part: string, lexicon: object): string };

/** Gives "mouse" for "mice", and a word with no irregular singular back. */
export const irregularSingularOf = (word: string) => addons.lemmatize(word, "NOUN", { hasSamePOS: () => false });
