import type { OffsetDateTime } from "../values/offset-date-time.js";
import type { PlainDate } from "../values/plain-date.js";
import type { PlainDateTime } from "../values/plain-date-time.js";

export type OneOrMore<Name> = Name | readonly Name[];

export type FlagValue = string | number | boolean;

/** How a dimension keeps its members. `Name` is one of its columns. */
export interface DimensionOptions<Name = string> {
  /** The business key. */
  readonly key: OneOrMore<Name>;
  /** Attributes that must never change. */
  readonly fixed?: OneOrMore<Name>;
  /** Attributes whose old values are overwritten. */
  readonly type1?: OneOrMore<Name>;
  /** Attributes whose change ends a version and begins another. They need `current`, or `start` and `end`. */
  readonly type2?: OneOrMore<Name>;
  /** The column that is true of each member's current version, or has other values for yes and no. */
  readonly current?: Name | { readonly column: Name; readonly yes: FlagValue; readonly no: FlagValue | null };
  /** The columns for when a version began, and when the next one did. */
  readonly start?: Name;
  readonly end?: Name;
  /** The `end` of a current version, if not null. */
  readonly openEnd?: string | PlainDate | PlainDateTime | OffsetDateTime;
  /** How to tell a placeholder, which its first real row fills in: by a boolean column, or by having only nulls. */
  readonly inferred?: Name | { readonly allNull: true };
  /** The column in which the database numbers the versions. A table that is created gets it as its primary key. */
  readonly surrogateKey?: string;
}

/** How the `slowlyChangingDimension` destination keeps its table. */
export interface DimensionLoadOptions<Name = string> extends DimensionOptions<Name> {
  /** Columns that are stored with each new version, and never compared. */
  readonly untracked?: OneOrMore<Name>;
  /** The flow's column that says when each row took effect. The default is `change_time`, or else the time of the load. */
  readonly changedAt?: string;
  /** Whether a type 1 change reaches a member's old versions too. */
  readonly updateHistory?: boolean;
}
