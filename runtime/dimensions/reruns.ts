// Applied again, a load that took a member through several versions would add them all again. So a key's rows are first
// played from nothing, for as long as each version that they end is one that the member's last change ended. Where that
// arrives at the member as it is now, they have been applied already.
import type { Change, Member, Version } from "./members.js";
import { hasSameFixed, isBefore, type Outcome, opensOrCloses, outcomeOf } from "./outcome.js";
import { fixedOf, type Past } from "./past.js";

/** One row, played. */
interface Move {
  readonly outcome: Outcome;
  /** The version that it ended. */
  readonly ended?: Member;
  readonly isFirst: boolean;
}

/** The outcomes of the first rows, as far as those have been applied. Rows that have no times count only all together. */
export function repeatedOutcomes(past: Past, changes: readonly Change[]): Outcome[] {
  // Which rows were refused depends on the fixed attributes that the member had, and a delete may have changed those.
  const lately = [...past.lastEnded, ...(past.current ? [past.current] : [])];
  const origins = new Map(lately.map((version) => [fixedOf(version), version]));
  let longest: Outcome[] = [];
  for (const origin of origins.values()) {
    const moves = play(changes, origin, past.since);
    const applied = moves.slice(0, countApplied(past, changes, moves));
    if (applied.length > longest.length)
      longest = applied.map((move) => (move?.outcome === "fixed" ? "fixed" : "unchanged"));
  }
  return longest;
}

/** A row from before the last change has no move. */
function play(changes: readonly Change[], origin: Member, since: bigint | undefined): (Move | undefined)[] {
  let open: Member | undefined;
  let isFirst = true;
  return changes.map((change) => {
    if (isBefore(change.time, since)) return undefined;
    const isForeign = isFirst && !change.isDelete && !change.isInferred && !hasSameFixed(origin, change);
    const outcome = isForeign ? "fixed" : outcomeOf(open, change);
    const move = { outcome, ended: opensOrCloses(outcome) ? open : undefined, isFirst };
    if (outcome !== "fixed") [open, isFirst] = [change.isDelete ? undefined : change, false];
    return move;
  });
}

/** How many rows come before the last one that leaves the member as it is now, while the history bears them out. */
function countApplied(
  { current, since, lastEnded }: Past,
  changes: readonly Change[],
  moves: readonly (Move | undefined)[],
): number {
  const isTimed = changes[0].time !== undefined;
  const unmatched = new Map<string, number>();
  for (const { type2 } of lastEnded) unmatched.set(type2, (unmatched.get(type2) ?? 0) + 1);
  let [count, openedAt, isAsNow] = [0, 0, false];

  function isBorneOut({ isDelete, time }: Change, { outcome, ended, isFirst }: Move): boolean {
    if (isTimed && time !== since && (isDelete || (opensOrCloses(outcome) && !isFirst))) return false;
    if (ended === undefined) return true;
    const left = unmatched.get(ended.type2) ?? 0;
    unmatched.set(ended.type2, left - 1);
    return left > 0;
  }

  for (const [index, move] of moves.entries()) {
    if (move === undefined || move.outcome === "fixed") continue;
    if (!isBorneOut(changes[index], move)) return isTimed ? count : 0;
    if (move.outcome !== "type1" && move.outcome !== "unchanged") openedAt = index;
    const standing = outcomeOf(current, changes[index]);
    isAsNow = standing === "unchanged";
    if (isAsNow || standing === "type1") count = Math.max(count, isAsNow ? index : openedAt);
  }
  if (isTimed) return count;
  const ended = moves.flatMap((move) => move?.ended ?? []);
  return isAsNow && endsWith(lastEnded, ended) ? count : 0;
}

/** Taken for true where the order of the versions is not known. */
function endsWith(versions: readonly Version[], ended: readonly Member[]): boolean {
  const start = versions.length - ended.length;
  return ended.every(
    ({ type2 }, index) => versions[start + index].rank === undefined || versions[start + index].type2 === type2,
  );
}
