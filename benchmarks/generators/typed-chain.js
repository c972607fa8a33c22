const TYPES = ["t.int()", "t.string().nullable()", "t.decimal(10, 2)", "t.date()", "t.float()", "t.boolean()"];

/** Ten steps. `wide` names a column of integers that no other round uses. */
const roundOf = (n, wide) => [
  `.derive("total${n}", t.decimal(12, 2), (row) => row.price.times(row.id))`,
  `.filter((row) => row.total${n}.gt(row.${wide}))`,
  `.lookup(names, { on: "id", add: { name${n}: "name" }, noMatch: "null" })`,
  `.rename({ total${n}: "kept${n}" })`,
  `.notNull("name${n}")`,
  `.sort("kept${n}")`,
  `.conditionalSplit({ long: (row) => row.name${n}.length > 9 }).otherwise`,
  `.join(names, { on: "id", add: { joined${n}: "name" }, type: "left" })`,
  `.rowNumber("line${n}")`,
  `.drop("${wide}")`,
];

/** A program whose one flow takes `columns` columns through `steps` steps, a multiple of ten. */
export function typedChain(steps, columns) {
  const wide = Array.from({ length: columns - 2 }, (_, index) => `c${index}: ${TYPES[index % TYPES.length]}`);
  const chain = Array.from({ length: steps / 10 }, (_, n) => roundOf(n, `c${n * TYPES.length}`)).flat();
  return `import { csv, dataFlow, source, t } from "rowfuse";

const names = csv("names.csv", { id: t.int(), name: t.string() });
const flow = source(csv("wide.csv", { id: t.int(), price: t.decimal(10, 2), ${wide.join(", ")} }))
  ${chain.join("\n  ")};

// @ts-expect-error The row is still typed, so a column that was dropped is known to be gone.
flow.filter((row) => row.c0 > 0);

export default dataFlow("wide", [flow.to(csv("out.csv"))]);
`;
}
