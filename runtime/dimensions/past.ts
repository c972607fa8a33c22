import type { Member, Version } from "./members.js";
import { isBefore } from "./outcome.js";

/** What a history says of one time. Members go by `fixedOf` and `versionOf`. */
interface Moment {
  readonly time: bigint;
  /** Of the versions that held, began or ended then, or of the first if that is before all. */
  readonly fixed: ReadonlySet<string>;
  readonly versions: ReadonlySet<string>;
  /** Whether one had begun before, and went on after. */
  readonly isWithinVersion: boolean;
}

export const fixedOf = ({ fixed }: Member): string => JSON.stringify(fixed);
export const versionOf = (member: Member): string => fixedOf(member) + member.type2;

/** One member's versions, in time. */
export class Past {
  readonly current: Version | undefined;
  /** When its last version began, or ended if it has been deleted. */
  readonly since: bigint | undefined;
  readonly #versions: readonly Version[];
  #first = 0;
  #moment: Moment | undefined;

  constructor(versions: readonly Version[]) {
    this.#versions = versions.length > 1 ? versions.toSorted(byEnd) : versions;
    this.current = versions.find(({ isCurrent }) => isCurrent);
    this.since = this.current ? this.current.start : this.#versions.at(-1)?.end;
  }

  /** The versions that ended at `since`. Where no times are kept, that is all but the current one. */
  get lastEnded(): Version[] {
    return this.#versions.filter(({ isCurrent, end }) => !isCurrent && end === this.since);
  }

  /** Times must not go back from one call to the next. */
  at(time: bigint): Moment {
    if (this.#moment?.time === time) return this.#moment;
    const all = this.#versions;
    while (isBefore(all[this.#first]?.end, time)) this.#first++;
    let last = this.#first;
    while (last < all.length && !isBefore(time, all[last].start)) last++;
    const versions = all.slice(this.#first, Math.max(last, 1));
    this.#moment = {
      time,
      fixed: new Set(versions.map(fixedOf)),
      versions: new Set(versions.map(versionOf)),
      isWithinVersion: versions.some(({ start, end }) => end !== time && (start === undefined || start < time)),
    };
    return this.#moment;
  }
}

function byEnd(one: Version, other: Version): number {
  const order = (left: bigint | undefined, right: bigint | undefined) => Number((left ?? 0n) - (right ?? 0n));
  return (
    Number(one.isCurrent) - Number(other.isCurrent) ||
    order(one.end, other.end) ||
    order(one.start, other.start) ||
    order(one.rank, other.rank)
  );
}
