// Spares the plainest callbacks and expressions on text from being called at all, for most rows.
//
//   before: derive("email", (row) => row.email.toLowerCase())   decodes, calls and encodes
//   after:  copies the bytes in lower case, and calls it only for text beyond ASCII
import { recipeOfCallback } from "../recipes/callback-recipe.js";
import { recipeOfExpression } from "../recipes/expression-recipe.js";
import type { Pass } from "./pass.js";

export const workOnBytes: Pass = (graph, draft) => {
  for (const { id, inputs, behavior, pruned } of graph.steps) {
    if (pruned || behavior.emit === undefined || behavior.operator !== undefined || behavior.callbacks.length === 0)
      continue;
    const input = graph.steps[inputs[0].step].behavior.outputs[inputs[0].port];
    const texts = input.flatMap(({ name, type }) => (type.kind === "string" || type.kind === "uuid" ? name : []));
    const { kind = "boolean" } = behavior.outputs.main?.find(({ name }) => name === behavior.adds)?.type ?? {};
    if (kind !== "string" && kind !== "boolean") continue;
    draft.steps[id].calls = graph.steps[id].calls.map((call, index) => {
      const {
        analysis: { text, reads },
        expression,
      } = behavior.callbacks[index];
      if (call.closureReason !== undefined || !reads.every((name) => texts.includes(name))) return call;
      if (expression === undefined)
        return { ...call, recipe: recipeOfCallback(text as string, kind === "string" ? "text" : "test", texts) };
      return kind === "string" ? { ...call, recipe: recipeOfExpression(expression.term) } : call;
    });
  }
};
