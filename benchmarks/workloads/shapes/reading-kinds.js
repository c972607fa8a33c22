const KINDS = ["count", "level", "state", "day", "tag"];

/** What each of the wide table's 100 columns holds: an id, and then the kinds in turn. */
export const readingKinds = Object.fromEntries([
  ["id", "id"],
  ...Array.from({ length: 99 }, (_, index) => [`${KINDS[index % 5]}_${Math.floor(index / 5)}`, KINDS[index % 5]]),
]);
