// Works a callback's result out on the bytes of its columns. It gives way to the callback itself, which defines the
// answer, wherever bytes might differ from JavaScript's strings: at a null, and in text beyond ASCII that is cut or recased.
import type { ColumnType } from "../../dsl/columns/column-type.js";
import { LONGEST_RESULT } from "../../runtime/expressions/strings.js";
import { type Code, code, fixedName, join } from "../codegen/code.js";
import { columnOf, type Row, type SpanCode } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";
import { lengthOf } from "../scalars/scalar-table.js";
import type { Recipe, TestRecipe, TextRecipe } from "./recipe.js";

interface Span extends SpanCode {
  /** Known for a literal. */
  readonly size?: Code;
}

const sizeOf = (span: Span): Code => span.size ?? lengthOf(span);

/** A stretch of a text, and the kernel that writes it. Only `copyBytes` cannot give up. */
interface Stretch extends Span {
  readonly writer: "copyBytes" | "copyUpper" | "copyLower";
}

/** @param call The callback's own result, as `callbackCall` gives it. */
export function recipeCall(
  segment: SegmentBuilder,
  recipe: Recipe,
  row: Row,
  type: ColumnType | undefined,
  call: Code,
): Code {
  const writer = new RecipeWriter(segment, row, call);
  const body = writer.block(() => {
    if ("text" in recipe)
      return code`return ${writer.counted(recipe.text, type?.kind === "string" ? type.maxLength : undefined)};`;
    const test = writer.test(recipe.test);
    return type === undefined ? code`return ${test};` : code`return ${test} ? 1 : 0;`;
  });
  return segment.outline("onBytes", body);
}

class RecipeWriter {
  readonly #segment: SegmentBuilder;
  readonly #row: Row;
  readonly #call: Code;
  #statements: Code[] = [];
  #names = 0;

  constructor(segment: SegmentBuilder, row: Row, call: Code) {
    this.#segment = segment;
    this.#row = row;
    this.#call = call;
  }

  /** The statements that some work adds, and then the one that it gives. */
  block(work: () => Code): Code {
    const outer = this.#statements;
    this.#statements = [];
    const last = work();
    const own = this.#statements;
    this.#statements = outer;
    return join([...own, last], "\n");
  }

  /** The address of a counted copy in scratch memory. Characters are no more than bytes, so what fits as bytes fits. */
  counted(recipe: TextRecipe, maxLength: number | undefined): Code {
    const { start, end } = this.#written(this.#stretchesOf(recipe), 4);
    if (maxLength !== undefined) this.#giveWayIf(code`${end} - ${start} > ${maxLength}`);
    this.#statements.push(code`${this.#segment.word(start, -4)} = ${end} - ${start};`);
    return code`${start} - 4`;
  }

  test(recipe: TestRecipe): Code {
    switch (recipe.kind) {
      case "isNull":
        return code`(${columnOf(this.#row, recipe.name).isNull ?? false})`;
      case "not":
        return code`!${this.test(recipe.test)}`;
      case "and":
      case "or": {
        const holds = this.#variable("holds", this.test(recipe.tests[0]));
        const second = this.block(() => code`${holds} = ${this.test(recipe.tests[1])};`);
        this.#statements.push(code`if (${holds} === ${recipe.kind === "and"}) {\n${second}\n}`);
        return holds;
      }
      default:
        return this.#search(recipe.kind, this.#spanOf(recipe.of), this.#spanOf(recipe.part));
    }
  }

  /** No character's UTF-8 is found within another's, so these hold for any text. */
  #search(kind: "equals" | "startsWith" | "endsWith" | "includes", whole: Span, part: Span): Code {
    if (kind === "includes")
      return code`(${this.#segment.use("hasBytes")}(${whole.start}, ${whole.end}, ${part.start}, ${part.end}) === 1)`;
    const size = sizeOf(part);
    const fits = kind === "equals" ? code`${sizeOf(whole)} === ${size}` : code`${sizeOf(whole)} >= ${size}`;
    const at = kind === "endsWith" ? code`${whole.end} - ${size}` : whole.start;
    return code`(${fits} && ${this.#segment.use("sameBytes")}(${at}, ${part.start}, ${size}) === 1)`;
  }

  #stretchesOf(recipe: TextRecipe): Stretch[] {
    if (recipe.kind === "join") return recipe.parts.flatMap((part) => this.#stretchesOf(part));
    if (recipe.kind !== "toUpperCase" && recipe.kind !== "toLowerCase")
      return [{ ...this.#spanOf(recipe), writer: "copyBytes" }];
    const writer = recipe.kind === "toUpperCase" ? "copyUpper" : "copyLower";
    return this.#stretchesOf(recipe.of).map((stretch) => ({ ...stretch, writer }));
  }

  #spanOf(recipe: TextRecipe): Span {
    const segment = this.#segment;
    switch (recipe.kind) {
      case "column": {
        const { isNull, span } = columnOf(this.#row, recipe.name);
        if (isNull !== undefined) this.#giveWayIf(isNull);
        return this.#held(span as SpanCode);
      }
      case "literal": {
        const start = segment.sharedConstant("text", code`${segment.use("keepText")}(${recipe.text})`);
        const size = code`${Buffer.byteLength(recipe.text)}`;
        return { start, end: code`(${start} + ${size})`, size };
      }
      case "trim":
      case "trimStart":
      case "trimEnd":
        return this.#trimmed(recipe);
      case "slice": {
        const { start, end } = this.#asciiSpanOf(recipe.of);
        const at = (index: number, least: Code) =>
          index < 0
            ? code`Math.max(${least}, ${end} - ${-index})`
            : code`Math.max(${least}, Math.min(${end}, ${start} + ${index}))`;
        const first = this.#variable("start", at(recipe.from, start));
        return { start: first, end: recipe.to === undefined ? end : this.#variable("end", at(recipe.to, first)) };
      }
      case "choose": {
        const [test, chosen] = [this.test(recipe.test), this.#held({ start: code`0`, end: code`0` })];
        const [ifSo, ifNot] = [recipe.ifSo, recipe.ifNot].map((branch) =>
          this.block(() => {
            const { start, end } = this.#spanOf(branch);
            return code`${chosen.start} = ${start};\n${chosen.end} = ${end};`;
          }),
        );
        this.#statements.push(code`if (${test}) {\n${ifSo}\n} else {\n${ifNot}\n}`);
        return chosen;
      }
      default:
        return this.#written(this.#stretchesOf(recipe), 0);
    }
  }

  #asciiSpanOf(recipe: TextRecipe): Span {
    const span = this.#spanOf(recipe);
    this.#giveWayIf(code`${this.#segment.use("isAscii")}(${span.start}, ${span.end}) === 0`);
    return span;
  }

  #trimmed({ kind, of, onlySpaces }: TextRecipe & { kind: "trim" | "trimStart" | "trimEnd" }): Span {
    const { start, end } = this.#held(onlySpaces ? this.#spanOf(of) : this.#asciiSpanOf(of));
    const isSpace = (at: Code) => {
      const byte = code`${this.#segment.use("u8")}[${at}]`;
      return onlySpaces ? code`${byte} === 32` : code`${this.#segment.use("isAsciiSpace")}(${byte})`;
    };
    if (kind !== "trimEnd") this.#statements.push(code`while (${start} < ${end} && ${isSpace(start)}) ${start}++;`);
    if (kind !== "trimStart")
      this.#statements.push(code`while (${start} < ${end} && ${isSpace(code`${end} - 1`)}) ${end}--;`);
    return { start, end };
  }

  /** @param lead How many bytes to leave before them. */
  #written(stretches: readonly Stretch[], lead: number): Span {
    const scratch = this.#segment.use("scratch");
    const size = join([code`${lead}`, ...stretches.map(sizeOf)], " + ");
    if (stretches.length > 1) this.#giveWayIf(code`${size} > ${LONGEST_RESULT}`);
    const start = this.#variable("start", code`${scratch}.reserve(${size}) + ${lead}`);
    const end = this.#variable("end", start);
    for (const stretch of stretches) {
      this.#statements.push(
        code`${end} = ${this.#segment.use(stretch.writer)}(${end}, ${stretch.start}, ${stretch.end});`,
      );
      if (stretch.writer !== "copyBytes") this.#giveWayIf(code`${end} === 0`);
    }
    this.#statements.push(code`${scratch}.keep(${end});`);
    return { start, end };
  }

  #held({ start, end }: Span): Span {
    return { start: this.#variable("start", start), end: this.#variable("end", end) };
  }

  /** Its name has no underscore, so it hides none of the segment's. */
  #variable(hint: string, value: Code): Code {
    const name = fixedName(`${hint}${++this.#names}`);
    this.#statements.push(code`let ${name} = ${value};`);
    return name;
  }

  #giveWayIf(condition: Code): void {
    this.#statements.push(code`if (${condition}) return ${this.#call};`);
  }
}
