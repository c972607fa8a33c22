// scripts/build.js supplies these modules, so that neither needs a file beside the bundle.

declare module "embedded:kernels" {
  /** The WebAssembly module, in base64. */
  const kernels: string;
  export default kernels;
}

declare module "embedded:worker" {
  /** The worker's entry, bundled as a CommonJS script. */
  const worker: string;
  export default worker;
}

/** The part of the WebAssembly API that rowfuse uses. Node's types leave it to the DOM library. */
declare namespace WebAssembly {
  class Memory {
    constructor(descriptor: { initial: number; maximum: number; shared: true });
    readonly buffer: SharedArrayBuffer;
  }
  class Module {
    constructor(bytes: Uint8Array);
  }
  class Instance {
    constructor(module: Module, imports: object);
    readonly exports: object;
  }
}

/** A hash of the source that this build was made from. */
declare module "embedded:build" {
  const hash: string;
  export default hash;
}

/** The package's version. */
declare module "embedded:version" {
  const version: string;
  export default version;
}
