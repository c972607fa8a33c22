import type { Runtime, Session } from "node:inspector";
import { isNameKeeper } from "../../compiler/callbacks/name-keeper.js";

type AnyFunction = (...parameters: never[]) => unknown;

interface ScopeRequest {
  readonly fn: AnyFunction;
  readonly names: readonly string[];
  /** Counts as shadowed unless it is the helper of a bundler that keeps names. */
  readonly nameKeeper?: string;
}

/** An entry of `[[Scopes]]`. Except in the global scope and `with`, `object` is a plain copy of the variables. */
interface Scope {
  readonly description: string;
  readonly object: object;
}

/** The inspector knows objects only by id, so it takes each function from here and leaves its scopes here. */
interface Mailbox {
  fn?: AnyFunction;
  scopes?: readonly Scope[];
}

const MAILBOX_KEY = "rowfuse scope probe";
const NATIVE_TEXT = /^function (get )?\w+\(\) \{ \[native code\] \}$/;

/**
 * For each function, which of the names a scope around it defines, such as the user's own `parseFloat`.
 * A built-in that the program has replaced counts too.
 * Where that can't be told, the answer is all of them, which only costs the callback its place on the workers.
 */
export async function shadowedNames(requests: readonly ScopeRequest[]): Promise<string[][]> {
  const allShadowed = requests.map(({ names, nameKeeper }) => names.concat(nameKeeper ?? []));
  if (allShadowed.every((names) => names.length === 0)) return allShadowed;
  let session: Session | undefined;
  try {
    const inspector = await import("node:inspector");
    // Nothing below awaits, so no other run, and none of the user's code, can come between these calls.
    session = new inspector.Session();
    session.connect();
    const scopesOf = scopeReader(session);
    return requests.map(({ fn, nameKeeper }, index) => {
      const names = allShadowed[index];
      const scopes = names.length > 0 && isPlainFunction(fn) ? scopesOf(fn) : undefined;
      if (scopes === undefined) return names;
      return names.filter((name) => {
        const scope = scopes.find((scope) => mayDefine(scope, name));
        if (name !== nameKeeper) return scope !== undefined;
        return !isNameKeeper(scope && Object.getOwnPropertyDescriptor(scope.object, name)?.value);
      });
    });
  } catch {
    // Node was built without the inspector, its use is forbidden, or this module runs in a `vm` context.
    return allShadowed;
  } finally {
    session?.disconnect();
  }
}

function mayDefine({ description, object }: Scope, name: string): boolean {
  if (description === "Global") return object !== globalThis || isPatchedGlobal(name);
  // V8 leaves a function expression's own name out of its variables, but names the scope after it.
  return description.startsWith("With") || description.endsWith(`(${name})`) || Object.hasOwn(object, name);
}

/** Workers would not see a built-in that this thread has replaced, such as a seeded `Math.random`. */
function isPatchedGlobal(name: string): boolean {
  const { value, get } = Object.getOwnPropertyDescriptor(globalThis, name) ?? {};
  if (get) return true;
  if (Object(value) !== value) return false;
  // Assignment keeps a built-in member non-enumerable. Node itself sets `prepareStackTrace`.
  const members = Object.entries(Object.getOwnPropertyDescriptors(value))
    .filter(([key, member]) => !member.enumerable && key !== "prepareStackTrace")
    .map(([, member]) => member.value);
  return [value, ...members].some((part) => typeof part === "function" && !isNativeFunction(part));
}

/** A bound function prints as native code too, but without a name. */
export function isNativeFunction(fn: unknown): boolean {
  return NATIVE_TEXT.test(Function.prototype.toString.call(fn));
}

/** The inspector describes every property of the function, which is slow for large values and can run getters. */
function isPlainFunction(fn: AnyFunction): boolean {
  if (process.getBuiltinModule("node:util").types.isProxy(fn)) return false;
  return Reflect.ownKeys(fn).every((key) => /^(length|name|prototype|arguments|caller)$/.test(String(key)));
}

/** Asking the inspector to list a scope would describe every value in it, so the scopes are read as objects instead. */
function scopeReader(session: Session): (fn: AnyFunction) => readonly Scope[] | undefined {
  const mailbox: Mailbox = {};
  const mailboxId = objectIdOf(mailbox, session);
  const callOnMailbox = (functionDeclaration: string, ...callArguments: Runtime.CallArgument[]) =>
    post<Runtime.CallFunctionOnReturnType>(session, "Runtime.callFunctionOn", {
      objectId: mailboxId,
      functionDeclaration,
      arguments: callArguments,
    }).result;

  return (fn) => {
    mailbox.fn = fn;
    mailbox.scopes = undefined;
    const { objectId } = callOnMailbox("function () { return this.fn; }");
    const { internalProperties } = post<Runtime.GetPropertiesReturnType>(session, "Runtime.getProperties", {
      objectId,
      ownProperties: true,
    });
    const scopesId = internalProperties?.find(({ name }) => name === "[[Scopes]]")?.value?.objectId;
    if (scopesId) callOnMailbox("function (scopes) { this.scopes = scopes; }", { objectId: scopesId });
    return listedScopes(mailbox);
  };
}

/** A list that does not reach the global scope is incomplete. Built-in functions have an empty one. */
function listedScopes({ scopes = [] }: Mailbox): readonly Scope[] | undefined {
  const listed = Array.from(scopes);
  return listed.at(-1)?.description === "Global" ? listed : undefined;
}

/** The global object is the only place where the inspector can first find an object of ours. */
function objectIdOf(mailbox: Mailbox, session: Session): string | undefined {
  Object.defineProperty(globalThis, MAILBOX_KEY, { value: mailbox, configurable: true });
  try {
    const expression = `this[${JSON.stringify(MAILBOX_KEY)}]`;
    return post<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", { expression }).result.objectId;
  } finally {
    Reflect.deleteProperty(globalThis, MAILBOX_KEY);
  }
}

/** A session on its own thread answers before `post` returns. */
function post<Reply>(session: Session, method: string, parameters: object): Reply {
  let reply: Reply | undefined;
  session.post(method, parameters, (error, result) => {
    if (!error) reply = result as Reply;
  });
  if (reply === undefined) throw new Error(`The inspector did not answer ${method}.`);
  return reply;
}
