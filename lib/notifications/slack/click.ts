// The schemas of a button's value and of a message on the click queue.
import * as z from "zod";
import { Digest } from "../../../contracts/values.ts";

/** Identifies exactly what the reader was asked to approve. A click applies to nothing else. */
export const DecisionTarget = z.object({
  job: z.string(),
  revision: z.int(),
  step: z.int(),
  seal: Digest,
});
export type DecisionTarget = z.infer<typeof DecisionTarget>;

export const Click = z.object({
  /** The Slack id of the user who clicked. */
  user: z.string(),
  decision: z.enum(["approve", "reject"]),
  asked: DecisionTarget,
});
export type Click = z.infer<typeof Click>;

const JsonString = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue("is not JSON");
    return z.NEVER;
  }
});

const InteractionPayload = JsonString.pipe(
  z.object({
    type: z.literal("block_actions"),
    user: z.object({ id: z.string() }),
    actions: z.tuple([
      z.object({ action_id: Click.shape.decision, value: JsonString.pipe(DecisionTarget) }),
    ]),
  }),
);

/**
 * Parses the decision in a `form` that Slack posted.
 * Returns `undefined` if it has none, as for a click on Open.
 */
export function parseClick(form: string): Click | undefined {
  const payload = InteractionPayload.safeParse(new URLSearchParams(form).get("payload")).data;
  if (!payload) return undefined;
  const [{ action_id: decision, value: target }] = payload.actions;
  return { user: payload.user.id, decision, asked: target };
}
