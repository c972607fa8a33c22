import { didYouMean } from "../../dsl/did-you-mean.js";

/** Only a file or a table has one of these. */
const OF_ENDPOINTS = ["header", "fileColumn", "create"];

/** For an unknown option: its near miss, or its place if it is real but belongs elsewhere, or else the choices. */
export function optionHint(option: string, known: readonly string[]): string {
  if (option === "onError" && known.some((name) => OF_ENDPOINTS.includes(name)))
    return "It is an option of the step: source(from, { onError }) or .to(destination, { onError }).";
  if (/^ignore(Case|Accents|Width|KanaType|Symbols|TrailingSpaces)$/.test(option) && known.includes("collation"))
    return `Write collation: { ${option}: true }.`;
  return didYouMean(option, known);
}
