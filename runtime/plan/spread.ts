// A plan as it is spread over machines. Legs run on workers, and leave all that they make in files. The final job then
// runs what is left of each phase on those, and commits.
import type { Channel, StepId } from "./plan.js";

/** Some of a phase's stages. It is done by several jobs, each on a part of the origin's rows. */
export interface Leg {
  readonly phase: number;
  /**
   * Where its rows come from: its origin, or the chunks that another leg left. One that `matches` has no
   * rows: it finds, for each job of another leg, the rows of a join's table that have its keys.
   */
  readonly from: "origin" | Replay | { readonly matches: number; readonly keys: Feed };
  readonly stages: readonly number[];
  /** The legs that must be done first. */
  readonly needs: readonly number[];
  /** The tables that its stages read. One that is repartitioned comes from a leg that matches. */
  readonly tables: readonly { readonly stage: number; readonly matchedBy?: number }[];
}

/** The chunks that a leg left, with only the channels that are still to be read, and by how many stages. */
export interface Replay {
  readonly leg: number;
  readonly readers: readonly (readonly [Channel, number])[];
}

/** What a leg's jobs wrote in place of running a stage that keeps its input. */
export interface Feed {
  readonly leg: number;
  readonly stage: number;
}

/** What the final job does of one phase. */
export interface Rest {
  readonly stages: readonly number[];
  /** Undefined if its chunks come as they would in any run. */
  readonly from?: Replay;
  /** The tables that are complete after it, and that the final job reads. */
  readonly tables: readonly number[];
}

export interface SpreadPlan {
  /** Each comes after those that it needs. */
  readonly legs: readonly Leg[];
  /** By phase. */
  readonly rests: readonly Rest[];
  /** For tables, sorts and aggregates, in the order of their rows. */
  readonly feeds: readonly Feed[];
  /** The stages of the tables that are cut up by key. Every job that reads any other reads all of it. */
  readonly repartitioned: readonly number[];
  /** The steps that have to run in one place, and why. What follows them does too. */
  readonly confined: readonly { readonly step: StepId; readonly reason: string }[];
}

export const isReplay = (from: Leg["from"]): from is Replay => typeof from === "object" && "leg" in from;
