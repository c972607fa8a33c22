import { createRequire } from "node:module";

// Importing it would have Node scan its whole bundle for exports first.
export const { IndentationText, Project, SyntaxKind, ts } = createRequire(import.meta.url)(
  "ts-morph",
) as typeof import("ts-morph");
