import type { SegmentLibrary } from "../../runtime/execution/segment-library.js";
import type { Channel, Tally } from "../../runtime/plan/plan.js";
import { type Code, code, fixedName, identifier, join } from "./code.js";
import { type LookAheadLoop, printRowFunctions, type Statement } from "./print.js";
import type { Guard, Piece } from "./row.js";

/** The address of the current row: a record, or a scanned row of text. Both start with the row's position. */
export const ROW = fixedName("row", { isVariable: true });

/** The current row's number in its slice. */
export const INDEX = fixedName("index", { isVariable: true });

/** How many terms go in one statement, so that a wide row's code can be cut between statements. */
const TERMS_IN_A_SUM = 16;

/** What a variable will probably hold, as an expression that a look-ahead loop can evaluate. */
interface Guess {
  readonly variable: Code;
  readonly value: Code;
}

/**
 * Collects one segment's code. The body is a flat list of statements, each under a guard that says which rows reach
 * it. A branch is a new guard and never a nested copy of what follows, so each step is emitted once.
 */
export class SegmentBuilder {
  readonly outputs: Channel[] = [];
  readonly counters: Tally[][] = [];
  /** The runs of source cells that writers take their text from. */
  readonly runs: [number, number][] = [];
  /** Set if the segment reads delimited text. */
  sourceDelimiter: number | undefined;
  readonly #imports = new Set<keyof SegmentLibrary>(["allocated"]);
  readonly #constants: Code[] = [];
  readonly #constantsByText = new Map<string, Code>();
  readonly #functions: Code[] = [];
  readonly #initialValues = new Map<string, Code>();
  readonly #statements: Statement[] = [];
  readonly #counterOfGuard = new Map<string, number>();
  readonly #lookAheads: LookAheadLoop[] = [];
  readonly #guesses = new Map<string, Guess>();
  #names = 0;
  #expansion: { isFirstTurn: Code; position: Code } | undefined;

  /** Names something in the runtime's library. */
  use(name: keyof SegmentLibrary): Code {
    this.#imports.add(name);
    return fixedName(name);
  }

  get position(): Code {
    return this.#expansion?.position ?? code`${this.use("f64")}[${ROW} >> 3]`;
  }

  /**
   * For a first step that makes several rows of one. The loop stays on a row until the step leaves `cursor` at 0.
   * Gives what is true on each row's first turn.
   */
  expand(): Code {
    if (this.#expansion === undefined) {
      const [isFirstTurn, position] = [this.variable("isFirstTurn", false), this.variable("position")];
      const next = code`${this.use("positionAfter")}(expansion.position, ${this.position})`;
      this.add(
        undefined,
        code`${isFirstTurn} = ${this.cursor} === 0;`,
        code`${position} = expansion.position = ${next};`,
      );
      this.#expansion = { isFirstTurn, position };
    }
    return this.#expansion.isFirstTurn;
  }

  get cursor(): Code {
    return code`${this.use("expansion")}.cursor`;
  }

  /** The 32-bit word at an offset from an address. */
  word(base: Code, offset: number): Code {
    return code`${this.use("i32")}[(${base} >> 2) + ${offset / 4}]`;
  }

  /** The double at an offset from an address. */
  double(base: Code, offset: number): Code {
    return code`${this.use("f64")}[(${base} >> 3) + ${offset / 8}]`;
  }

  /** Something made once for each thread. */
  constant(hint: string, value: Code): Code {
    const name = identifier(hint, ++this.#names);
    this.#constants.push(code`const ${name} = ${value};`);
    return name;
  }

  /** A constant without state, which everything that asks for the same value shares. */
  sharedConstant(hint: string, value: Code): Code {
    const name = this.#constantsByText.get(value.text) ?? this.constant(hint, value);
    this.#constantsByText.set(value.text, name);
    return name;
  }

  /** A variable that has this value at the start of each row. */
  variable(hint: string, initial: number | boolean | null = 0): Code {
    const name = identifier(hint, ++this.#names, { isVariable: true });
    this.#initialValues.set(name.text, code`${initial}`);
    return name;
  }

  /** Makes statements that return a value into a function, and gives a call of it. V8 optimises it on its own. */
  outline(hint: string, body: Code): Code {
    const name = identifier(hint, ++this.#names);
    const parameters = join(
      Array.from(body.variables, (variable) => fixedName(variable, { isVariable: true })),
      ", ",
    );
    this.#functions.push(code`const ${name} = (${parameters}) => {\n${body}\n};`);
    return code`${name}(${parameters})`;
  }

  add(guard: Guard, ...statements: readonly Code[]): void {
    for (const statement of statements) this.#statements.push({ guard, code: statement });
  }

  /** The writer of a new output block. */
  output(channel: Channel): Code {
    return this.constant("output", code`${this.use("outputs")}[${this.outputs.push(channel) - 1}]`);
  }

  /** Counts the rows that reach a guard. Edges with the same rows share a counter. */
  count(guard: Guard, tally: Tally): void {
    this.counters[this.#counterIndex(guard)].push(tally);
  }

  /** How many rows of this chunk have reached a guard so far. */
  counterOf(guard: Guard): Code {
    return code`${this.use("counts")}[${this.#counterIndex(guard)}]`;
  }

  #counterIndex(guard: Guard): number {
    const text = guard?.text ?? "";
    if (!this.#counterOfGuard.has(text)) {
      this.#counterOfGuard.set(text, this.counters.push([]) - 1);
      this.add(guard, code`${this.counterOf(guard)}++;`);
    }
    return this.#counterOfGuard.get(text) as number;
  }

  /**
   * What look-ahead loops expect of each variable that some code mentions, or undefined if they do not know them all.
   * It is only a guess: the row loop may find otherwise, for a null key, say.
   */
  guessesFor({ variables }: Code): Guess[] | undefined {
    const guesses = [...variables].filter((name) => name !== ROW.text).map((name) => this.#guesses.get(name));
    return guesses.every((guess) => guess !== undefined) ? guesses : undefined;
  }

  /** Adds a loop over each slice that runs before the row loop. */
  addLookAhead(loop: LookAheadLoop, guess?: Guess): void {
    this.#lookAheads.push(loop);
    if (guess !== undefined) this.#guesses.set(guess.variable.text, guess);
  }

  /** The sum of some bounds. Adds statements if it is too long for one expression. */
  total(guard: Guard, bounds: Piece["bounds"]): Code {
    const terms = termsOf(bounds);
    if (terms.length <= TERMS_IN_A_SUM) return join(terms, " + ");
    const size = this.variable("size");
    for (let first = 0; first < terms.length; first += TERMS_IN_A_SUM) {
      this.add(guard, code`${size} += ${join(terms.slice(first, first + TERMS_IN_A_SUM), " + ")};`);
    }
    return size;
  }

  /** The body of a function that takes the library and returns the row loop. */
  print(rowSize: Code): string {
    const imports = Array.from(this.#imports, (name) => fixedName(name));
    const preamble = [code`"use strict";`, code`const { ${join(imports, ", ")} } = library;`, ...this.#constants];
    const rest = printRowFunctions({
      functions: this.#functions,
      lookAheads: this.#lookAheads,
      statements: this.#statements,
      initialValues: this.#initialValues,
      rowSize,
      expands: this.#expansion !== undefined,
    });
    // The constants hold users' functions, whose text must not be indented: it may have templates in it.
    return `${join(preamble, "\n").text}\n\n${rest}`;
  }
}

/** Bounds as terms of a sum, with the fixed ones added up. */
export function termsOf(bounds: Piece["bounds"]): Code[] {
  const fixed = bounds.reduce((sum: number, bound) => sum + (typeof bound === "number" ? bound : 0), 0);
  return [code`${fixed}`, ...bounds.filter((bound) => typeof bound !== "number")];
}
