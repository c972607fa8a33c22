/** Windows stores a GUID's first three groups little-endian. Swapping them twice undoes it. */
const ORDER = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15];

const swapped = (bytes: Uint8Array) => Uint8Array.from(ORDER.map((place) => bytes[place]));

export const bytesOfGuid = (guid: string): Uint8Array => swapped(Buffer.from(guid.replaceAll("-", ""), "hex"));

export function guidOfBytes(bytes: Uint8Array): string {
  return Buffer.from(swapped(bytes))
    .toString("hex")
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
