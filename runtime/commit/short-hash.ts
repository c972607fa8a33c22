/** FNV-1a, because node:crypto is slow to load. */
export function shortHash(text: string): number {
  return Buffer.from(text).reduce((state, byte) => Math.imul(state ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
}
