import type { InputFile } from "../input-files.js";
import type { Sample } from "../sample.js";
import { nestedColumn, storedTypeIn } from "./declared-columns.js";
import { ParquetFile } from "./parquet-file.js";

/** The columns of a Parquet file that can be declared, which nested ones cannot. */
export async function* sample(file: InputFile): AsyncGenerator<Sample> {
  const parquet = await ParquetFile.open(file);
  await parquet.close();
  const flat = parquet.columns.filter(({ isNested }) => !isNested);
  if (flat.length === 0 && parquet.columns.length > 0) throw nestedColumn(parquet.columns[0].element.name, file.name);
  yield {
    declared: flat.map((column) => ({
      name: column.element.name,
      type: { ...storedTypeIn(file.name, column).type, nullable: column.element.repetition_type !== "REQUIRED" },
    })),
  };
}
