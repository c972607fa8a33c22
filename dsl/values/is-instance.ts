/**
 * `instanceof`, for hot paths. V8 can do without a short-lived value whose constructor is compared, but has to allocate
 * one whose prototypes are searched.
 */
export function isInstance<Value>(value: unknown, Class: abstract new (...args: never[]) => Value): value is Value {
  return (value as object | undefined)?.constructor === Class || value instanceof Class;
}
