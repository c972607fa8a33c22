export const hasWildcard = (pattern: string): boolean => /[*?]/.test(pattern);

/** `*` is any run of characters, `?` is one, and all else stands for itself. */
export function matcherOf(pattern: string): RegExp {
  const parts = pattern.split("*").map((part) => part.replace(/[$()+.[\\\]^{|}]/g, "\\$&").replaceAll("?", "."));
  if (parts.length === 1) return new RegExp(`^${parts[0]}$`, "su");
  // An inner part takes its first match for good, so that a long name cannot make the search backtrack.
  const inner = parts.slice(1, -1).map((part, index) => `(?=(?<p${index}>.*?${part}))\\k<p${index}>`);
  return new RegExp(`^${parts[0]}${inner.join("")}.*${parts.at(-1)}$`, "su");
}
