import { RunError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import type { Database } from "../databases/database.js";
import { untilAborted } from "../execution/step-errors.js";
import type { Changes } from "./checkpoint/changes.js";
import type { DatabaseSet } from "./services.js";
import { Turns } from "./turns.js";
import type { Scope } from "./values/scope.js";

/** A transaction in each database that the tasks of a container use. They take turns at its connections. */
export class SharedTransaction {
  readonly databases = new Map<string, Database>();
  readonly turns = new Turns(1);
  readonly changes: Changes;
  isLost = false;
  /** Each, with a task from which it can be reached again. */
  readonly #users = new Map<Database, Scope>();

  constructor(changes: Changes) {
    this.changes = changes;
  }

  requireOpen(): void {
    if (!this.isLost) return;
    const hint =
      "To use a database after a failure, do so outside the transaction's container, or mark the task .outsideTransaction().";
    throw new RunError({
      code: "transaction_failed",
      reason: "The transaction has been rolled back after an error.",
      hint,
    });
  }

  enlist({ all }: DatabaseSet, scope: Scope): void {
    for (const [identity, database] of all) {
      const shared = this.databases.get(identity) as Database;
      if (database.isChanged) shared.uses.add("script");
      if (shared.transaction.hasBegun && !this.#users.has(shared)) this.#users.set(shared, scope);
    }
  }

  /** There is no two-phase commit, so the error names what did commit. */
  async commit(
    signal: AbortSignal,
    oncePrepared: (users: ReadonlyMap<Database, Scope>) => Promise<void>,
  ): Promise<void> {
    this.requireOpen();
    const databases = [...this.#users.keys()].sort(
      (one, other) => one.transaction.commitRank - other.transaction.commitRank,
    );
    for (const { transaction } of databases) await untilAborted(transaction.prepare(), signal);
    await oncePrepared(this.#users);
    for (const [index, { transaction }] of databases.entries()) {
      await transaction.commit().catch(({ reason }: RunError) => {
        const done =
          index > 0 ? ` Already committed: ${listed(databases.slice(0, index).map(({ title }) => title))}.` : "";
        throw new RunError({ code: "commit_failed", reason: `The transaction cannot be committed. ${reason}${done}` });
      });
    }
  }

  /** Closing a connection rolls back whatever it has not committed. */
  async rollBack(): Promise<void> {
    this.isLost = true;
    await Promise.all(Array.from(this.databases.values(), (database) => database.close()));
  }
}
