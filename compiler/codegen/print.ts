import { type Code, code, fixedName, identifier, join } from "./code.js";
import type { Guard } from "./row.js";

/**
 * V8 stops optimising a function at 60 KB of bytecode, and compiles long ones slowly well before that. A character
 * of this code is less than a byte of bytecode.
 */
const FUNCTION_BUDGET = 8000;

/** A loop that can stay on one row returns after this many turns, to let its runner see how long it has taken. */
const TURNS_IN_A_CALL = 16384;

export interface Statement {
  readonly guard: Guard;
  readonly code: Code;
}

/** A loop over a slice's rows, with a statement before it and one after. */
export interface LookAheadLoop {
  readonly before: Code;
  readonly each: Code;
  readonly after: Code;
}

interface SegmentCode {
  readonly functions: readonly Code[];
  readonly lookAheads: readonly LookAheadLoop[];
  readonly statements: readonly Statement[];
  readonly initialValues: ReadonlyMap<string, Code>;
  readonly rowSize: Code;
  /** Whether a row may take several turns of the loop. */
  readonly expands: boolean;
}

/** Prints the row loop. A long body is cut into several functions, which share variables through their scope. */
export function printRowFunctions({
  functions,
  lookAheads,
  statements,
  initialValues,
  rowSize,
  expands,
}: SegmentCode): string {
  const parts = cutToBudget(statements);
  const variablesOfPart = parts.map(
    (part) => new Set(part.flatMap(({ guard, code }) => [...(guard?.variables ?? []), ...code.variables])),
  );
  const partCounts = new Map<string, number>();
  for (const name of variablesOfPart.flatMap((names) => [...names])) {
    if (initialValues.has(name)) partCounts.set(name, (partCounts.get(name) ?? 0) + 1);
  }
  const isShared = (name: string) => (partCounts.get(name) ?? 0) > 1;
  const assignment = (name: string) => code`${fixedName(name)} = ${initialValues.get(name) as Code}`;
  const declaration = (names: string[]) => (names.length > 0 ? [code`let ${join(names.map(assignment), ", ")};`] : []);

  const unset = new Set(partCounts.keys());
  const bodies = parts.map((part, index) => {
    const firstUsedHere = [...variablesOfPart[index]].filter((name) => unset.delete(name));
    const resets = firstUsedHere.filter(isShared).map((name) => code`${assignment(name)};`);
    return [...declaration(firstUsedHere.filter((name) => !isShared(name))), ...resets, ...underGuards(part)];
  });

  const names = bodies.map((_, index) => identifier("rowPart", index + 1));
  const partFunctions = bodies.map((body, index) => code`const ${names[index]} = (row, index) => {\n${body}\n};`);
  const overRows = (body: Code | Code[], goesOn = code`row < end`) =>
    code`let row = first, index = 0;\nfor (; ${goesOn}; row += ${rowSize}, index++) {\n${body}\n}`;
  const aheadNames = lookAheads.map((_, index) => identifier("lookAhead", index + 1));
  const aheadFunctions = lookAheads.map(
    ({ before, each, after }, index) =>
      code`const ${aheadNames[index]} = (first, end) => {\n${[before, overRows(each), after]}\n};`,
  );
  const body = bodies.length === 1 ? bodies[0] : names.map((name) => code`${name}(row, index);`);
  const loop = code`return function processRows(first, end) {
    ${aheadNames.map((name) => code`${name}(first, end);`)}
    allocated[0] = 0;
    ${expands ? overTurns(body, rowSize) : overRows(body, code`row < end && allocated[0] === 0`)}
    return row;
  };`;
  const shared = declaration([...partCounts.keys()].filter(isShared));
  const all = [...functions, ...aheadFunctions, ...shared, ...(bodies.length > 1 ? partFunctions : []), loop];
  return `${all.map(({ text }) => indent(text)).join("\n\n")}\n`;
}

function overTurns(body: readonly Code[], rowSize: Code): Code {
  return code`let row = first, index = 0, turns = 0;
    for (; row < end && allocated[0] === 0 && turns < ${TURNS_IN_A_CALL}; turns++) {
      ${body}
      if (expansion.cursor === 0) {
        row += ${rowSize};
        index++;
      }
    }
    expansion.turns += turns;`;
}

function cutToBudget(statements: readonly Statement[]): Statement[][] {
  const parts: Statement[][] = [[]];
  let size = 0;
  for (const statement of statements) {
    if (size > FUNCTION_BUDGET) {
      parts.push([]);
      size = 0;
    }
    parts[parts.length - 1].push(statement);
    size += statement.code.text.length;
  }
  return parts;
}

/** Neighbours under one guard share an `if`. A statement that changes its own guard must be the last of them. */
function underGuards(statements: readonly Statement[]): Code[] {
  const groups: { guard: Guard; body: Code[] }[] = [];
  let isOpen = false;
  for (const { guard, code } of statements) {
    if (!isOpen || groups[groups.length - 1].guard?.text !== guard?.text) groups.push({ guard, body: [] });
    groups[groups.length - 1].body.push(code);
    isOpen = ![...(guard?.variables ?? [])].some((name) => code.text.includes(`${name} = `));
  }
  return groups.flatMap(({ guard, body }) => (guard === undefined ? body : [code`if (${guard}) {\n${body}\n}`]));
}

/** Literals never hold a line break, so braces at the edges of lines are structure. */
function indent(text: string): string {
  let depth = 0;
  const lines = text.split("\n").map((line) => line.trim());
  return lines
    .filter((line) => line !== "")
    .map((line) => {
      if (line.startsWith("}")) depth--;
      const indented = "  ".repeat(depth) + line;
      if (line.endsWith("{")) depth++;
      return indented;
    })
    .join("\n");
}
