declare module "embedded:taker" {
  /** The bundled text of taker-entry.ts. */
  const source: string;
  export default source;
}
