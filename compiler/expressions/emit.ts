// Turns a checked term into statements on unboxed values. A null is a flag beside the value, never the value itself.
import type { Operand } from "../../runtime/expressions/casts.js";
import { type DataType, valueTypeOf } from "../../runtime/expressions/data-types.js";
import type { Scalar } from "../../runtime/values/codec.js";
import { codecOf } from "../../runtime/values/codecs.js";
import { type Code, code, data, fixedName, join } from "../codegen/code.js";
import { call, type Host, type Term } from "./term.js";

/** A term's value, which means nothing while `isNull` is true. Both are safe to put next to an operator. */
export interface Emitted {
  readonly value: Code;
  readonly isNull?: Code;
}

interface RowHost extends Host {
  column(name: string): Emitted;
  sameText(name: string, text: string): Emitted;
}

/** The statements that compute a term, and where they leave it. */
export function emitTerm(term: Term, host: RowHost): Emitted & { readonly statements: readonly Code[] } {
  const statements: Code[] = [];
  return { ...new Emitter(host).emit(term, statements), statements };
}

const NEVER = code`false`;

/** What a variable holds while it is null. Of the same kind as its values, so that V8 keeps it unboxed. */
function placeholderOf(type: DataType): Code {
  const { kind } = valueTypeOf(type);
  return kind === "boolean" ? code`false` : kind === "string" ? code`""` : code`(0)`;
}

class Emitter {
  readonly #host: RowHost;
  #names = 0;

  constructor(host: RowHost) {
    this.#host = host;
  }

  emit(term: Term, out: Code[]): Emitted {
    switch (term.kind) {
      case "literal":
        return term.value === null
          ? { value: placeholderOf(term.type), isNull: code`true` }
          : { value: this.#literal(term.value, term.type) };
      case "column":
        return this.#host.column(term.name);
      case "sameText":
        return this.#host.sameText(term.name, term.text);
      case "variable": {
        const given = code`${this.#host.using}[${term.key}]`;
        const value = this.#host.constant(term.key, call(this.#host, "operandOf", given, data(term.columnType)));
        return { value, isNull: term.nullable ? code`(${value} === null)` : undefined };
      }
      case "operation":
        return this.#operation(term, out);
      case "isNull":
        return { value: this.emit(term.operands[0], out).isNull ?? NEVER };
      case "and":
      case "or":
        return this.#logical(term, out);
      default:
        return this.#choice(term, out);
    }
  }

  #literal(value: Operand, type: DataType): Code {
    if (typeof value === "string" || typeof value === "boolean") return code`${value}`;
    if (typeof value === "number" && !Object.is(value, -0)) return code`(${value})`;
    const text = codecOf(valueTypeOf(type)).format(value as Scalar);
    return this.#host.constant("literal", code`${call(this.#host, "codecOf", data(valueTypeOf(type)))}.parse(${text})`);
  }

  #operation(term: Term & { kind: "operation" }, out: Code[]): Emitted {
    const operands = term.operands.map((operand) => this.emit(operand, out));
    const written = term.write(
      operands.map(({ value }) => value),
      this.#host,
    );
    const tests = operands.flatMap(({ isNull }) => isNull ?? []);
    const { value, isNull } = this.#newNames();
    if (term.givesNull) {
      out.push(
        code`const ${value} = ${join([...tests, NEVER], " || ")} ? null : ${written}, ${isNull} = ${value} === null;`,
      );
    } else if (tests.length > 0) {
      out.push(
        code`const ${isNull} = ${join(tests, " || ")}, ${value} = ${isNull} ? ${placeholderOf(term.type)} : ${written};`,
      );
    } else {
      out.push(code`const ${value} = ${written};`);
    }
    return term.givesNull || tests.length > 0 ? { value, isNull } : { value };
  }

  /** FALSE decides an AND and TRUE an OR, even beside a NULL. The right side is skipped once the left has decided. */
  #logical({ kind, operands, nullable }: Term, out: Code[]): Emitted {
    const decisive = kind === "or";
    const isOpen = ({ value, isNull }: Emitted) =>
      join([...(isNull ? [isNull] : []), decisive ? code`!${value}` : value], " || ");
    const inner: Code[] = [];
    const [left, right] = [this.emit(operands[0], out), this.emit(operands[1], inner)];
    const { value, isNull } = this.#newNames();
    out.push(code`let ${value} = ${decisive}, ${isNull} = false;
      if (${isOpen(left)}) {
        ${inner}
        if (${isOpen(right)}) {
          ${value} = ${!decisive};
          ${nullable ? [code`${isNull} = ${left.isNull ?? NEVER} || ${right.isNull ?? NEVER};`] : []}
        }
      }`);
    return nullable ? { value, isNull } : { value };
  }

  /** A `?:` or a REPLACENULL. Only the branch that is taken is evaluated. */
  #choice({ kind, type, operands, nullable }: Term, out: Code[]): Emitted {
    const first = this.emit(operands[0], out);
    const { value, isNull } = this.#newNames();
    const assign = (result: Emitted) =>
      result.isNull
        ? code`${isNull} = ${result.isNull};\nif (!${isNull}) ${value} = ${result.value};`
        : code`${value} = ${result.value};`;
    const branch = (term: Term) => {
      const inner: Code[] = [];
      const result = this.emit(term, inner);
      return code`{\n${[...inner, assign(result)]}\n}`;
    };
    out.push(code`let ${value} = ${placeholderOf(type)}, ${isNull} = false;`);
    if (kind === "replaceNull") {
      out.push(code`if (${first.isNull ?? NEVER}) ${branch(operands[1])} else {\n${value} = ${first.value};\n}`);
    } else {
      const choice = code`if (${first.value}) ${branch(operands[1])} else ${branch(operands[2])}`;
      out.push(first.isNull ? code`if (${first.isNull}) {\n${isNull} = true;\n} else ${choice}` : choice);
    }
    return nullable ? { value, isNull } : { value };
  }

  #newNames(): Required<Emitted> {
    this.#names++;
    return { value: fixedName(`term${this.#names}`), isNull: fixedName(`isNull${this.#names}`) };
  }
}
