// The `supplierAgents` section of countersign.yaml, and each supplier agent's secret.
import { createPublicKey } from "node:crypto";
import * as z from "zod";
import { createTextSchema, Name } from "../values.ts";

function isPublicKey(pem: string): boolean {
  try {
    return !pem.includes("PRIVATE") && Boolean(createPublicKey(pem));
  } catch {
    return false;
  }
}

/** The values that a supplier's Agent Card must match. The card's URL is in suppliers.csv. */
export const PinnedCard = z.strictObject({
  /** The supplier's id. */
  id: Name,
  version: createTextSchema(100),
  key: createTextSchema(4000).refine(
    isPublicKey,
    "must be a public key, from -----BEGIN PUBLIC KEY----- on",
  ),
  /** The only skill that may be requested from the agent. */
  skill: createTextSchema(100).default("quote"),
});
export type PinnedCard = z.infer<typeof PinnedCard>;

export const SupplierAgents = z.strictObject({
  /** Applies to one whole exchange, from fetching the card to receiving the response. */
  timeoutSeconds: z.number().positive().max(25, "can't be over 25").default(10),
  cards: z.array(PinnedCard).default([]),
});
export type SupplierAgents = z.infer<typeof SupplierAgents>;

export const ClientCredentials = z.strictObject({
  clientId: z.string().min(1),
  clientSecret: z.string().min(1),
  /** Required only if the card's token endpoint is not on the agent's own host. */
  tokenUrl: z.url().optional(),
});
export type ClientCredentials = z.infer<typeof ClientCredentials>;

/** Returns the name of the circuit breaker for the agent of `supplier`. */
export const getSupplierCircuit = (supplier: string): string => `a2a:${supplier}`;
/** Returns the switch target for the agent of `supplier`. Releasing it restores a de-listed agent. */
export const getSupplierSwitchTarget = (supplier: string): string => `edge:quote:${supplier}`;
