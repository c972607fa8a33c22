import { type Item, Unmapped } from "../findings.js";
import type { Scope } from "../scope.js";
import { masked } from "../values/secrets.js";
import { type Code, call, chain, js } from "../write/code.js";

/** A task, a container or a package that is being converted, and what in it is left to finish. */
export class Task {
  readonly scope: Scope;
  readonly #reasons: string[] = [];

  constructor(scope: Scope) {
    this.scope = scope;
  }

  get isUnfinished(): boolean {
    return this.#reasons.length > 0;
  }

  /** @param part The component that it is about. */
  leave({ kind, message }: Pick<Item, "kind" | "message">, part?: string, files: readonly string[] = []): void {
    const { unit, path, isDisabled } = this.scope;
    unit.findings.add({
      kind,
      where: part === undefined ? path : `${path}/${part}`,
      message,
      disabled: isDisabled,
      files,
    });
    const saved = files.length > 0 ? ` See ${files[0].replace(/[^/]*$/, "")}` : "";
    this.#reasons.push(masked(`${part === undefined ? "" : `${part}: `}${message}${saved}`));
  }

  /** Undefined if the work meets something that is not mapped, which is then left to finish. */
  attempt<Result>(work: () => Result, part?: string): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Unmapped)) throw error;
      this.leave(error, part);
      return undefined;
    }
  }

  finished(head: Code, links: readonly Code[]): Code {
    return chain(head, [...links, ...this.#reasons.map((reason) => call(".unfinished", reason))]);
  }
}

/** What a kind of task becomes. */
export interface Work {
  readonly code: Code;
  /** Whether the code gives it its name. */
  readonly isNamed?: boolean;
}

/** To SSIS, 0 seconds means no limit. */
export const withTimeout = (task: Code, seconds: number): Code =>
  seconds > 0 ? js`${task}.timeout(${`${seconds}s`})` : task;
