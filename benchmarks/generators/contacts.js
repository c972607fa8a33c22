// Writes contacts whose text hardly ever repeats: node contacts.js DIR ROWS
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { linesOf, seededRandom } from "./random.js";

const [folder, rows] = process.argv.slice(2);
const { upTo } = seededRandom(7);
const SYLLABLES =
  "ba be ca co da del fa fer ga gon ha in jo ka la lin ma mer na no or pa ri ros sa son ta ul vi wen".split(" ");
const ACCENTED = ["é", "ö", "ñ", "ł"];

const pick = (list) => list[upTo(list.length)];
const word = (syllables) => Array.from({ length: syllables }, () => pick(SYLLABLES)).join("");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
/** One in twenty has a letter beyond ASCII. */
const name = () => capital(word(2 + upTo(3)) + (upTo(20) === 0 ? pick(ACCENTED) : ""));

let id = 0;
const fields = {
  id: () => ++id,
  given: name,
  family: name,
  email: () => `${capital(word(3))}.${word(2)}${upTo(1000)}@${word(3)}.${upTo(25) === 0 ? "test" : "example"}`,
  street: () => (upTo(10) === 0 ? `"${upTo(900)} ${name()} Road, Flat ${upTo(40)}"` : `${upTo(900)} ${name()} Road`),
  phone: () => `0${100 + upTo(900)}-${1_000_000 + upTo(9_000_000)}`,
};

await pipeline(linesOf(fields, Number(rows)), createWriteStream(join(folder, "contacts.csv")));
