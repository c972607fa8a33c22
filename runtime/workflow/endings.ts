// Whether a task runs, and how it ended.
import type { Outcome } from "./checkpoint/progress.js";

interface Certainty {
  /** Whether a run that resumes this one will find the same. */
  readonly isSettled: boolean;
  /** It is because of a failure that such a run will try to mend. */
  readonly isProvisional?: boolean;
}

export interface Ending extends Certainty {
  readonly outcome: Outcome;
}

export interface Admission extends Certainty {
  readonly runs: boolean;
}

export const ADMITTED: Admission = { runs: true, isSettled: true };
