// Excel's own.
export const MOST_ROWS = 1_048_576;
export const MOST_COLUMNS = 16_384;
export const MOST_CELL_CHARACTERS = 32_767;

// Unzipped sizes. Only a sheet is streamed.
export const MOST_SHEET_BYTES = 4000 * 2 ** 20;
export const MOST_HELD_BYTES = 512 * 2 ** 20;
export const MOST_SETTINGS_BYTES = 32 * 2 ** 20;

/** Of XML, for one row or one shared text. */
export const MOST_ITEM_CHARACTERS = 16 * 2 ** 20;
export const MOST_DEPTH = 64;
export const MOST_MERGES = 2_000_000;
