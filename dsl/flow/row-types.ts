// Three things in WithColumns are deliberate.
// - The row is rebuilt from a union of [name, value] pairs, written in place, so the result holds no reference to
//   `Row`. A mapped type over `Row`, or an alias for the pairs, would keep every earlier row, and long chains would
//   hit TypeScript's depth limit.
// - It distributes over `Row`, so in a generic helper TypeScript works out the columns from the constraint of `Row`.
// - Reading `Row` through `infer` lets TypeScript accept that a flow is covariant in its row.

/**
 * `Row` with the columns of `Added` added or replaced, and those named by `Removed` taken away.
 * @example type Totalled = WithColumns<Order, { total: Decimal }, "price">;
 */
export type WithColumns<Row, Added, Removed = never> = Row extends infer Old
  ? FromPairs<
      | { [Name in keyof Old]-?: Name extends keyof Added | Removed ? never : [Name, Old[Name]] }[keyof Old]
      | { [Name in keyof Added]-?: [Name, Added[Name]] }[keyof Added]
    >
  : never;

type FromPairs<Pairs extends [PropertyKey, unknown]> = { [Pair in Pairs as Pair[0]]: Pair[1] } & {};

export type ColumnName<Row> = keyof Row & string;

/** The names that are written out in `Names`. A plain `string` is known only at run time, so it names nothing. */
export type LiteralNames<Names> = Names extends string ? (string extends Names ? never : Names) : never;

// Nothing is assignable to a conditional type that waits on a type parameter, but TypeScript resolves an indexed
// access from the parameter's constraint. Hence `(Row extends unknown ? [X] : never)[0]`, here and in the steps'
// checks: it is just X, and in a generic helper it is X for the columns that the helper asks for.

/** An object whose keys are some of the columns of `Row`. */
export type ByColumn<Row, Value> = (Row extends unknown ? [{ readonly [Name in keyof Row]?: Value }] : never)[0];

/** The names of the columns whose values are all a `Value`. */
export type ColumnHolding<Row, Value> = (Row extends unknown
  ? [{ [Name in keyof Row]-?: Row[Name] extends Value ? Name : never }[keyof Row]]
  : never)[0] &
  ColumnName<Row>;

/** A step's callback. */
export type Callback<Row, Using, Result> = (row: Readonly<Row>, using: Readonly<Using>) => Result;
