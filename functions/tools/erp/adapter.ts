// The interface that every ERP adapter implements. Adapters only translate calls; placement.ts
// decides which results to trust.
import type * as z from "zod";
import type {
  ErpCatalogue,
  ErpSettings,
  NewPurchase,
  Purchase,
} from "../../../contracts/workspace/erp.ts";

/** A client for one ERP. A state change can silently do nothing, so callers read the purchase back. */
export interface ErpClient {
  /** The ERP's name in messages. */
  name: string;
  /** Returns every purchase whose reference is our order number. */
  findPurchases(reference: string): Promise<Purchase[]>;
  readPurchase(id: string): Promise<Purchase | undefined>;
  /** Throws `ErpRefusalError` if `createPurchase` would refuse because `supplier` is missing. */
  findSupplier(supplier: NewPurchase["supplier"]): Promise<unknown>;
  /** Creates an unconfirmed purchase and returns its id. */
  createPurchase(purchase: NewPurchase): Promise<string>;
  confirmPurchase(id: string): Promise<unknown>;
  /** Cancels a confirmed purchase. */
  cancelPurchase(id: string): Promise<unknown>;
  /** Deletes or cancels an unconfirmed purchase. */
  removePurchase(id: string): Promise<unknown>;
  readCatalogue(): Promise<ErpCatalogue>;
}

export type ErpClientFactory = (
  settings: ErpSettings,
  readCredentials: <T>(schema: z.ZodType<T>) => Promise<T>,
) => Promise<ErpClient>;

/** The limit fits any ERP's refusal message but cuts off a stack trace. */
const MAX_REASON_LENGTH = 450;

/** The ERP rejected the call and changed nothing. After any other error, the outcome is unknown. */
export class ErpRefusalError extends Error {
  override readonly name = "ErpRefusalError";

  constructor(reason: string) {
    super(reason.trim().slice(0, MAX_REASON_LENGTH) || "It gave no reason.");
  }
}

/** A retry cannot succeed until a person intervenes. */
export class ManualActionRequiredError extends Error {
  override readonly name = "ManualActionRequiredError";
}
