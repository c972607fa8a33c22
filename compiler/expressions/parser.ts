import { ExpressionError, type Place, syntaxError } from "./expression-error.js";
import { type Token, tokenize } from "./lexer.js";

/** Both are far above real use, and low enough that no recursion over a tree can overflow the stack. */
const LONGEST_EXPRESSION = 100_000;
const DEEPEST_NESTING = 500;

/** From the loosest to the tightest. All group leftwards. */
const LEVELS = [
  ["||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!="],
  ["<", ">", "<=", ">="],
  ["+", "-"],
  ["*", "/", "%"],
] as const;

export type BinaryOperator = (typeof LEVELS)[number][number];
export type UnaryOperator = "-" | "!" | "~";

/** A type as it is written in a cast or a NULL. */
export interface TypeSyntax extends Place {
  readonly name: Token;
  readonly parameters: readonly Token[];
}

type Form =
  | { readonly kind: "number" | "string" | "variable"; readonly text: string }
  | { readonly kind: "name"; readonly text: string; readonly isBare: boolean; readonly component?: string }
  | { readonly kind: "null" | "cast"; readonly type: TypeSyntax }
  | { readonly kind: "unary"; readonly operator: UnaryOperator }
  | { readonly kind: "binary"; readonly operator: BinaryOperator; readonly symbol: Place }
  | { readonly kind: "conditional"; readonly symbol: Place }
  | { readonly kind: "call"; readonly name: Token };

export type Syntax = Form & Place & { readonly operands: readonly Syntax[]; readonly height: number };

const SQL_WORDS: Readonly<Record<string, string>> = {
  AND: "&&",
  OR: "||",
  IS: "ISNULL(...)",
  MOD: "%",
  LIKE: "FINDSTRING(...)",
};

export function parse(text: string): Syntax {
  if (text.length > LONGEST_EXPRESSION) {
    throw limitError(`The expression is longer than ${LONGEST_EXPRESSION} characters.`, { start: 0, end: 1 });
  }
  return new Parser(tokenize(text)).whole();
}

function limitError(reason: string, place: Place): ExpressionError {
  return new ExpressionError(
    "expression_limit",
    reason,
    place,
    "Split it over several derived columns, or use a lookup.",
  );
}

class Parser {
  readonly #tokens: readonly Token[];
  #at = 0;
  #depth = 0;

  constructor(tokens: readonly Token[]) {
    this.#tokens = tokens;
  }

  whole(): Syntax {
    const syntax = this.#conditional();
    if (this.#peek().kind !== "end") this.#refuse("an operator", "Join the two parts with an operator, or remove one.");
    return syntax;
  }

  #conditional(): Syntax {
    const condition = this.#binary(0);
    const symbol = this.#peek();
    if (!this.#accept("?")) return condition;
    const whenTrue = this.#nested(() => this.#conditional());
    this.#expect(":", "Write condition ? value : otherValue.");
    const whenFalse = this.#nested(() => this.#conditional());
    return this.#node({ kind: "conditional", symbol }, condition, [condition, whenTrue, whenFalse]);
  }

  #binary(loosest: number): Syntax {
    for (let left = this.#prefixed(); ; ) {
      const symbol = this.#peek();
      const level =
        symbol.kind === "symbol" ? LEVELS.findIndex((operators) => operators.includes(symbol.text as never)) : -1;
      if (level < loosest) return left;
      this.#at++;
      const right = this.#nested(() => this.#binary(level + 1));
      left = this.#node({ kind: "binary", operator: symbol.text as BinaryOperator, symbol }, left, [left, right]);
    }
  }

  #prefixed(): Syntax {
    const first = this.#peek();
    const operand = () => [this.#nested(() => this.#prefixed())];
    if (this.#accept("-") || this.#accept("!") || this.#accept("~")) {
      return this.#node({ kind: "unary", operator: first.text as UnaryOperator }, first, operand());
    }
    if (!this.#accept("(")) return this.#primary();
    const isCast = this.#peek().kind === "word" && /^DT_/i.test(this.#peek().text) && /^[,)]$/.test(this.#peek(1).text);
    if (isCast) return this.#node({ kind: "cast", type: this.#type(first) }, first, operand());
    const inner = this.#nested(() => this.#conditional());
    return { ...inner, start: first.start, end: this.#expect(")", "Close the parenthesis.").end };
  }

  #primary(): Syntax {
    const token = this.#peek();
    if (token.kind === "symbol" || token.kind === "end")
      this.#refuse("a value", "Write a column, a literal or a function call.");
    this.#at++;
    if (token.kind !== "word" && token.kind !== "bracketed")
      return this.#node({ kind: token.kind as "number", text: token.text }, token);
    if (token.kind === "word" && token.text.toUpperCase() === "NULL") {
      const hint = "A NULL needs its type, as in NULL(DT_WSTR, 10). To test for one, write ISNULL(value).";
      if (!this.#accept("(")) syntaxError("There is no bare NULL.", token, hint);
      return this.#node({ kind: "null", type: this.#type(token) }, token);
    }
    if (token.kind === "word" && this.#accept("("))
      return this.#node({ kind: "call", name: token }, token, this.#arguments());
    if (!this.#accept(".")) return this.#node({ kind: "name", text: token.text, isBare: token.kind === "word" }, token);
    const column = this.#peek();
    if (column.kind !== "word" && column.kind !== "bracketed")
      this.#refuse("a column's name", "Write [Component].[Column].");
    this.#at++;
    return this.#node({ kind: "name", text: column.text, isBare: false, component: token.text }, token);
  }

  #arguments(): Syntax[] {
    const operands: Syntax[] = [];
    if (this.#accept(")")) return operands;
    do operands.push(this.#nested(() => this.#conditional()));
    while (this.#accept(","));
    this.#expect(")", "Separate arguments with commas, and close the parenthesis.");
    return operands;
  }

  /** From a type's name to the closing parenthesis. */
  #type({ start }: Place): TypeSyntax {
    const hint = "Write a type such as DT_I4, or DT_WSTR, 50.";
    const name = this.#peek();
    if (name.kind !== "word") this.#refuse("a type", hint);
    const parameters: Token[] = [];
    for (this.#at++; this.#accept(","); this.#at++) {
      if (this.#peek().kind !== "number" || !/^\d+$/.test(this.#peek().text))
        this.#refuse("a whole number from 0 up", hint);
      parameters.push(this.#peek());
    }
    return { name, parameters, start, end: this.#expect(")", hint).end };
  }

  /** A node that runs from `first` to the last token read. */
  #node(form: Form, first: Place, operands: readonly Syntax[] = []): Syntax {
    const height = 1 + operands.reduce((highest, operand) => Math.max(highest, operand.height), 0);
    if (height > DEEPEST_NESTING) throw this.#tooDeep();
    return { ...form, operands, height, start: first.start, end: this.#peek(-1).end };
  }

  #nested(parseInner: () => Syntax): Syntax {
    if (++this.#depth > DEEPEST_NESTING) throw this.#tooDeep();
    const inner = parseInner();
    this.#depth--;
    return inner;
  }

  #tooDeep(): ExpressionError {
    return limitError(`The expression nests or chains more than ${DEEPEST_NESTING} operations.`, this.#peek(-1));
  }

  #peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#at + ahead, this.#tokens.length - 1)];
  }

  #accept(symbol: string): boolean {
    const isThere = this.#peek().kind === "symbol" && this.#peek().text === symbol;
    if (isThere) this.#at++;
    return isThere;
  }

  #expect(symbol: string, hint: string): Token {
    if (!this.#accept(symbol)) this.#refuse(JSON.stringify(symbol), hint);
    return this.#peek(-1);
  }

  #refuse(expected: string, hint: string): never {
    const token = this.#peek();
    const isSqlUnequal = token.kind === "symbol" && token.text === ">" && this.#at > 0 && this.#peek(-1).text === "<";
    const instead = token.kind === "word" ? SQL_WORDS[token.text.toUpperCase()] : isSqlUnequal ? "!=" : undefined;
    const reason =
      token.kind === "end" ? `The expression ends where ${expected} should be.` : `Expected ${expected} here.`;
    return syntaxError(reason, token, instead ? `In an SSIS expression that is written ${instead}.` : hint);
  }
}
