export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Its point is its top left corner. */
export interface Box extends Point, Size {}

/** What is to be laid out. Edges name nodes by their indexes, and make no cycle. */
export interface Sketch {
  readonly nodes: readonly (Size & { readonly group?: number })[];
  readonly edges: readonly { readonly from: number; readonly to: number; readonly label: Size }[];
}

/** Where a sketch's nodes go, from top to bottom. */
export interface Placement extends Size {
  readonly nodes: readonly Box[];
  /** By the index of an edge: the points between its ends, and its label's middle. The others go round the side. */
  readonly ways: ReadonlyMap<number, Way>;
}

export interface Way {
  readonly points: readonly Point[];
  readonly label: Point;
}

export const middleOf = ({ x, y, width, height }: Box): Point => ({ x: x + width / 2, y: y + height / 2 });

export const largest = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

export function boxAround(boxes: readonly Box[]): Box {
  const x = boxes.reduce((least, box) => Math.min(least, box.x), Infinity);
  const y = boxes.reduce((least, box) => Math.min(least, box.y), Infinity);
  const width = largest(boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: largest(boxes.map((box) => box.y + box.height)) - y };
}
