import type { ReadContext } from "../../plan/connectors.js";
import { Problem } from "../../values/problem.js";
import type { InputFile } from "../input-files.js";
import { DEFAULT_MAX_ROW_SIZE } from "../raw-text.js";
import { fileError } from "../read-errors.js";
import type { Sample } from "../sample.js";
import { isNested, textOf } from "./json-object.js";
import { readObjects } from "./read-objects.js";

const MOST_KEYS = 10_000;
/** JSON can hold these only as strings, so their quotes do not say that they are text. */
const HAS_NO_JSON_TYPE = /^(\d{4}-\d\d-\d\d|\d\d:\d\d|[\da-f]{8}-[\da-f]{4}-|(NaN|-?Infinity)$)/i;

/** A key that holds objects or arrays cannot be a column, and is left out. So a key is named once it has a value. */
export async function* sample(
  file: InputFile,
  { encoding }: { readonly encoding?: string },
  context: ReadContext,
): AsyncGenerator<Sample> {
  const places = new Map<string, number>();
  const others = new Map<string, "null" | "nested">();
  const textual: boolean[] = [];
  const sampleOf = (rows: (string | null)[][]): Sample => {
    const names = [...places.keys()];
    const filled = rows.map((row) => names.map((_, place) => row[place] ?? null));
    return { names, rows: filled, textual: names.map((_, place) => textual[place] ?? false) };
  };
  function refuse(problem: Problem, line: number): never {
    throw fileError(problem, file.name, line);
  }

  for await (const { lines } of readObjects(file, context, { maxRowSize: DEFAULT_MAX_ROW_SIZE, encoding })) {
    const rows: (string | null)[][] = [];
    for (const { number, members } of lines) {
      if (members === undefined) continue;
      if (members instanceof Problem) refuse(members, number);
      const row: (string | null)[] = [];
      for (const [key, json] of members) {
        if (json === "null") {
          if (!places.has(key) && !others.has(key)) others.set(key, "null");
        } else if (isNested(json) ? places.has(key) : others.get(key) === "nested") {
          refuse(new Problem("wrong_type", "The key holds both single and nested values.", { column: key }), number);
        } else if (isNested(json)) {
          others.set(key, "nested");
        } else {
          const place = places.get(key) ?? places.set(key, places.size).size - 1;
          others.delete(key);
          row[place] = textOf(json);
          textual[place] ||= json[0] === '"' && !HAS_NO_JSON_TYPE.test(row[place] as string);
        }
      }
      if (places.size + others.size > MOST_KEYS)
        refuse(new Problem("too_many_columns", `There are more than ${MOST_KEYS} different keys.`), number);
      rows.push(row);
    }
    yield sampleOf(rows);
  }
  for (const [key, held] of others) if (held === "null") places.set(key, places.size);
  yield sampleOf([]);
}
