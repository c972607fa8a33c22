// When and how a task runs: all that its methods can add to it.
import type { Formula, NoValues } from "./computed.js";
import type { Setting } from "./ref.js";

/** Milliseconds, or text such as `"500ms"`, `"30s"`, `"5m"` or `"2h"`. */
export type Duration = Setting<number> | Setting<string>;

export interface AfterOptions<Values = NoValues> {
  /** How the earlier task must have ended. The default is `"success"`. */
  readonly on?: "success" | "failure" | "completion";
  /** Whether an earlier task that was skipped will do as well. With `"completion"`, the link only gives an order. */
  readonly orSkipped?: boolean;
  /** What the conditions can read. */
  readonly using?: Values;
  /** A condition that must hold as well. */
  readonly when?: NoInfer<Formula<boolean, Values>>;
  /** A condition that is enough, however the earlier task ended. */
  readonly orWhen?: NoInfer<Formula<boolean, Values>>;
}

export interface RetryOptions {
  /** The wait before the first retry. The default is one second. */
  readonly delay?: Duration;
  /** What each wait is multiplied by to give the next. The default is 2. */
  readonly factor?: Setting<number>;
  /** The default is five minutes. */
  readonly maxDelay?: Duration;
}

export interface Constraint<Earlier> {
  readonly task: Earlier;
  readonly on: NonNullable<AfterOptions["on"]>;
  readonly orSkipped?: true;
  readonly when?: Setting<boolean>;
  readonly orWhen?: Setting<boolean>;
}

export type EventName = "start" | "end" | "warning" | "error";

export interface Handler<Body> {
  readonly event: EventName;
  /** Whether it also hears the tasks inside its own. */
  readonly isNested: boolean;
  readonly body: Body;
}

/** `Other` stands for the tasks that it waits for, and those that handle its events. */
export interface Controls<Other> {
  readonly name?: string;
  /** Each list must have a constraint that holds. */
  readonly after: readonly (readonly Constraint<Other>[])[];
  readonly when: readonly Setting<boolean>[];
  readonly disabled: Setting<boolean>;
  /** Why it cannot run yet. */
  readonly unfinished?: readonly string[];
  readonly timeout?: Duration;
  readonly retry?: RetryOptions & { readonly times: Setting<number> };
  readonly mayFail?: boolean;
  readonly isUnannounced?: boolean;
  readonly isSensitive?: boolean;
  readonly transaction?: "required" | "outside";
  readonly handlers: readonly Handler<Other>[];
}

export const NO_CONTROLS: Controls<never> = Object.freeze({ after: [], when: [], disabled: false, handlers: [] });
