// What the index finds entries by, each as a hash. A saved index holds these, so a change here changes its format.
import { hashOfText, mix } from "./hash.js";
import type { Wording } from "./wording.js";

const SPACE = 32;
/** How many letters at each end of a word go into a pair. */
const END_LENGTH = 3;
// Seeds keep the kinds of feature, and the columns, apart.
const [WORD, TRIGRAM, HEAD, TAIL, WHOLE] = [1, 2, 3, 4, 5];
const seedOf = (kind: number, column: number) => mix(0, 8 * column + kind);

export const wordFeature = (word: string, column: number): number => hashOfText(seedOf(WORD, column), word);

/** Adds each three letters in a row. They run on from word to word, so it does not matter where the spaces are. */
export function addTrigrams(features: number[], words: readonly string[], column: number): void {
  const seed = seedOf(TRIGRAM, column);
  let first = -1;
  let second = SPACE;
  for (const word of words) {
    for (let at = 0; at < word.length; at++) {
      const third = word.charCodeAt(at);
      if (first >= 0) features.push(mix(mix(mix(seed, first), second), third));
      first = second;
      second = third;
    }
  }
  if (first >= 0) features.push(mix(mix(mix(seed, first), second), SPACE));
}

/**
 * Adds the features that only serve to find entries. In a large reference every word and trigram is common, but the
 * ends of two neighbouring words together are rare. Of the four such pairs, one outlives a slip in each word.
 */
function addFinders(features: number[], wordings: readonly Wording[]): void {
  let whole = WHOLE;
  let lastHead: number | undefined;
  let lastTail = 0;
  for (const { words, spelling } of wordings) {
    whole = mix(whole, spelling);
    for (const word of words) {
      const head = hashOfText(seedOf(HEAD, 0), word, 0, Math.min(END_LENGTH, word.length));
      const tail = hashOfText(seedOf(TAIL, 0), word, Math.max(0, word.length - END_LENGTH));
      // A sum is the same in either order.
      if (lastHead !== undefined)
        features.push(
          mix(0, lastHead + head),
          mix(0, lastHead + tail),
          mix(0, lastTail + head),
          mix(0, lastTail + tail),
        );
      lastHead = head;
      lastTail = tail;
    }
  }
  features.push(whole);
}

function addWords(features: number[], words: readonly string[], column: number): void {
  for (const word of words) features.push(wordFeature(word, column));
}

export function featuresOf(wordings: readonly Wording[]): number[] {
  const features: number[] = [];
  for (const [column, { words }] of wordings.entries()) {
    addWords(features, words, column);
    addTrigrams(features, words, column);
  }
  addFinders(features, wordings);
  return features;
}
