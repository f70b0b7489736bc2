// Purchase state changes, each verified by reading the purchase back instead
// of trusting the response.
import type { Purchase } from "../../../contracts/workspace/erp.ts";
import { type ErpClient, ErpRefusalError, ManualActionRequiredError } from "./adapter.ts";

/** Converts a refused read into a hold, because it does not mean that the ERP refused the order. */
export const requireReadAccess = <T>(erp: ErpClient, readOperation: Promise<T>): Promise<T> =>
  readOperation.catch((error: unknown) => {
    if (!(error instanceof ErpRefusalError)) throw error;
    throw new ManualActionRequiredError(`${erp.name} does not show its orders: ${error.message}`);
  });

/** Returns the purchase, or undefined if it is cancelled or deleted. */
export async function readActivePurchase(
  erp: ErpClient,
  id: string,
): Promise<Purchase | undefined> {
  const purchase = await requireReadAccess(erp, erp.readPurchase(id));
  return purchase?.state === "cancelled" ? undefined : purchase;
}

async function runStep(
  erp: ErpClient,
  step: "confirmPurchase" | "cancelPurchase" | "removePurchase",
  id: string,
): Promise<{ purchaseAfter?: Purchase; refusal?: ErpRefusalError }> {
  let refusal: ErpRefusalError | undefined;
  try {
    await erp[step](id);
  } catch (error) {
    // The ERP may refuse only because a concurrent attempt has just run the same step.
    if (!(error instanceof ErpRefusalError)) throw error;
    refusal = error;
  }
  return { purchaseAfter: await readActivePurchase(erp, id), refusal };
}

/** Ensures that a draft can never be confirmed. Returns the purchase if it is already confirmed. */
export async function discardDraft(erp: ErpClient, id: string): Promise<Purchase | undefined> {
  const purchase = await readActivePurchase(erp, id);
  if (purchase?.state !== "draft") return purchase;
  const { purchaseAfter, refusal } = await runStep(erp, "removePurchase", id);
  if (purchaseAfter?.state !== "draft") return purchaseAfter;
  throw new ManualActionRequiredError(
    `Remove the draft ${purchaseAfter.name} in ${erp.name}, then try again. ${refusal?.message ?? ""}`.trim(),
  );
}

/** Returns the confirmed purchase. A refused draft is removed, so that a retry creates a new one. */
export async function ensureConfirmed(erp: ErpClient, purchase: Purchase): Promise<Purchase> {
  if (purchase.state === "confirmed") return purchase;
  const { purchaseAfter, refusal } = await runStep(erp, "confirmPurchase", purchase.id);
  const finalPurchase = refusal ? await discardDraft(erp, purchase.id) : purchaseAfter;
  if (finalPurchase?.state === "confirmed") return finalPurchase;
  if (refusal) throw refusal;
  throw new ManualActionRequiredError(
    finalPurchase
      ? `${erp.name} has not confirmed ${finalPurchase.name}, which may need an approval there. See to that, then try again.`
      : `${purchase.name} was cancelled in ${erp.name} while it was being placed. Try again to place it afresh.`,
  );
}

/** Cancels or removes the purchase, and throws if it is still active afterwards. */
export async function ensureCancelled(erp: ErpClient, id: string): Promise<void> {
  if (!(await discardDraft(erp, id))) return;
  const { purchaseAfter, refusal } = await runStep(erp, "cancelPurchase", id);
  if (!purchaseAfter) return;
  throw new ErpRefusalError(
    `${erp.name} did not cancel ${purchaseAfter.name}. Settle it there and with the supplier. Then ask ` +
      `again here, or close the order at what is owed. ${refusal?.message ?? ""}`,
  );
}
