/** For a step that gives several flows, and so has no one flow to call `.named()` on. */
export interface Naming {
  /** The step's name in errors and reports. */
  readonly name?: string;
}
