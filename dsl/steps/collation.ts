/** How text is compared in keys. By default it is exact, and ordered by code point. */
export interface Collation {
  readonly ignoreCase?: boolean;
  readonly ignoreAccents?: boolean;
  /** Full-width and half-width forms of a character are the same. */
  readonly ignoreWidth?: boolean;
  /** Hiragana and katakana are the same. */
  readonly ignoreKanaType?: boolean;
  /** White space, punctuation and symbols are skipped. */
  readonly ignoreSymbols?: boolean;
  readonly ignoreTrailingSpaces?: boolean;
  /** Orders text as this language does, such as `"sv"`. It does not change which keys are equal. */
  readonly locale?: string;
}

export interface CollationOption {
  /**
   * How text is compared in keys.
   * @example flow.sort("status", { collation: { ignoreCase: true, ignoreTrailingSpaces: true } })
   */
  readonly collation?: Collation;
}
