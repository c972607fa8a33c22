import type { Collation } from "../../dsl/steps/collation.js";
import type { Records } from "../batch/records.js";
import type { Address } from "../kernels/kernels.js";
import { attributesOf, type DimensionShape } from "../plan/dimension.js";
import { codecOf } from "../values/codecs.js";
import { foldOf } from "../values/collation.js";
import { parseSetting } from "../values/parse-setting.js";
import { showRow } from "../values/problem.js";
import { type Change, instantOf, memberOf, type Text, type Version, withoutTrailingZeros } from "./members.js";

/** Reads a load's rows, or a dimension's, from records. */
export class RecordMembers {
  readonly #records: Records;
  readonly #shape: DimensionShape;
  readonly #attributes: readonly ((record: Address) => Text)[];
  #openEnd: bigint | undefined;

  constructor(records: Records, shape: DimensionShape, collation: Collation | undefined) {
    const fold = foldOf(collation ?? {});
    this.#records = records;
    this.#shape = shape;
    this.#attributes = attributesOf(shape).map((name) => {
      const index = records.indexOf(name);
      const { type } = records.layout.fields[index];
      const { format } = codecOf(type);
      const plain = type.kind === "string" ? fold : type.kind === "decimal" ? withoutTrailingZeros : String;
      return (record) => {
        const scalar = records.scalar(record, index);
        return scalar === null ? null : plain(format(scalar));
      };
    });
  }

  changeAt(record: Address): Change {
    return { ...memberOf(this.#shape, this.#textsAt(record)), isDelete: false };
  }

  versionAt(record: Address): Version {
    const { current, period, inferred, surrogateKey } = this.#shape;
    const [start, end] = period ? [period.start, period.end].map((name) => instantOf(this.#scalar(record, name))) : [];
    const flag = current && flagText(this.#scalar(record, current.column));
    const isCurrent = current ? flag === flagText(current.yes) : end === undefined || end === this.#endOfCurrent();
    const isInferred = inferred?.column !== undefined && Number(this.#scalar(record, inferred.column)) === 1;
    return {
      ...memberOf(this.#shape, this.#textsAt(record), isInferred),
      isCurrent,
      start,
      end: isCurrent ? undefined : end,
      rank: surrogateKey === undefined ? undefined : BigInt(this.#scalar(record, surrogateKey) as number),
      flaw: current && !isCurrent && flag !== flagText(current.no) ? "badFlag" : undefined,
    };
  }

  keyAt(record: Address): string {
    const indexes = this.#shape.key.map((name) => this.#records.indexOf(name));
    return showRow(this.#records.row(record, indexes));
  }

  #textsAt(record: Address): Text[] {
    return this.#attributes.map((read) => read(record));
  }

  #scalar(record: Address, name: string) {
    return this.#records.scalar(record, this.#records.indexOf(name));
  }

  #endOfCurrent(): bigint | undefined {
    const { end, openEnd } = this.#shape.period ?? {};
    if (openEnd === undefined) return undefined;
    const { type } = this.#records.layout.fields[this.#records.indexOf(end as string)];
    this.#openEnd ??= instantOf(parseSetting(type, openEnd));
    return this.#openEnd;
  }
}

/** A boolean's scalar is 0 or 1, and a char(n) is padded. */
const flagText = (value: unknown) =>
  value === null ? null : String(typeof value === "boolean" ? Number(value) : value).trimEnd();
