// scripts/build.js bundles the browser folder into these.

declare module "embedded:report-script" {
  const script: string;
  export default script;
}

declare module "embedded:report-style" {
  const style: string;
  export default style;
}
