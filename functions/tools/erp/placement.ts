// Places exactly one order per approved draft in an ERP that has no unique key. Any attempt may
// create a draft purchase, but only the one whose id is recorded on the claim is ever confirmed.
import { computeDigest } from "../../../contracts/digest.ts";
import type { NewOrder } from "../../../contracts/purchasing/order.ts";
import type { ErpSettings, Purchase } from "../../../contracts/workspace/erp.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";
import {
  type CandidatePurchase,
  type OrderBookEntry,
  type OrderClaim,
  readClaim,
  readOrder,
  updateClaim,
  writeOrder,
} from "../../../lib/stores/orders.ts";
import { formatMoney, roundAmount } from "../../../lib/values/money.ts";
import { type ErpClient, ErpRefusalError, ManualActionRequiredError } from "./adapter.ts";
import { connectToErp, type SecretReader } from "./connect.ts";
import { buildPlacedEntry, toCancelledEntry } from "./entries.ts";
import { buildNewPurchase, matchesDraftTotals } from "./purchase.ts";
import {
  discardDraft,
  ensureCancelled,
  ensureConfirmed,
  readActivePurchase,
  requireReadAccess,
} from "./steps.ts";

export interface CompanyConfig {
  /** Returns the current workspace settings. */
  loadSettings(): Promise<Settings>;
  readSecret: SecretReader;
}

/** An order's claim, and its order book entry if it was ever placed. */
export interface OrderState {
  claim: OrderClaim;
  entry?: OrderBookEntry;
}

interface PlacementContext extends OrderState {
  erp: ErpClient;
  settings: ErpSettings;
}

const hashErpIdentity = (erp?: ErpSettings): string =>
  computeDigest([erp?.system, erp?.url, erp?.database, erp?.company]);

const matchesOrder = ({ details }: CandidatePurchase, order: NewOrder): boolean =>
  computeDigest([details.draft, details.neededBy]) === computeDigest([order.draft, order.neededBy]);

/** Returns the claim's recorded purchase, unless the order book already has it. */
const getPendingCandidate = ({
  claim: { candidate },
  entry,
}: OrderState): CandidatePurchase | undefined =>
  candidate?.id === entry?.order.erp?.id ? undefined : candidate;

/**
 * An order stays in the ERP that `orderErp` identifies. While the company still uses that ERP, the
 * current settings and their name mappings apply.
 */
async function createPlacementContext(
  orderState: OrderState,
  orderErp: ErpSettings,
  company: CompanyConfig,
): Promise<PlacementContext> {
  const { erp: currentErp = orderErp } = await company.loadSettings();
  const settings =
    hashErpIdentity(currentErp) === hashErpIdentity(orderErp) ? currentErp : orderErp;
  return { ...orderState, settings, erp: await connectToErp(settings, company.readSecret) };
}

/**
 * Returns the purchase now recorded on the claim, possibly by a concurrent attempt. Throws unless
 * it is active, and is for the same draft and ERP.
 */
async function readRecordedPurchase(
  { erp, claim, settings }: PlacementContext,
  details: NewOrder,
): Promise<Purchase> {
  const { candidate } = (await readClaim(claim.key)) ?? {};
  const isSameOrder =
    candidate &&
    matchesOrder(candidate, details) &&
    hashErpIdentity(candidate.erp) === hashErpIdentity(settings);
  const purchase = isSameOrder && (await readActivePurchase(erp, candidate.id));
  if (purchase) return purchase;
  throw new Error(`Claim for order ${claim.number} was modified by a concurrent call`);
}

/** Searches for the order number, creates a draft, and returns whichever purchase is recorded. */
async function createAndRecordPurchase(
  context: PlacementContext,
  details: NewOrder,
  company: CompanyConfig,
): Promise<Purchase> {
  const { erp, settings, claim, entry } = context;
  const purchases = await requireReadAccess(erp, erp.findPurchases(claim.number));
  const otherPurchases = purchases.filter(({ id }) => id !== entry?.order.erp?.id);
  const unrecordedPurchase = otherPurchases.find(({ state }) => state === "confirmed");
  if (unrecordedPurchase) {
    if ((await readClaim(claim.key))?.version !== claim.version)
      return readRecordedPurchase(context, details);
    throw new ManualActionRequiredError(
      `${erp.name} already has a confirmed order, ${unrecordedPurchase.name}, with the reference ${claim.number}. ` +
        `If it is for these goods, cancel this request. If not, change its reference and try again.`,
    );
  }

  const newPurchase = buildNewPurchase(
    claim.number,
    details,
    settings,
    await company.loadSettings(),
  );
  const id = await erp.createPurchase(newPurchase);
  const isClaimUpdated = await updateClaim({ ...claim, candidate: { erp: settings, id, details } });
  // Drafts created before this write can no longer be recorded. A draft that fails to be removed is
  // harmless, because it orders nothing.
  const orphanedDrafts = otherPurchases.filter(
    (purchase) => purchase.state === "draft" && matchesDraftTotals(purchase, details.draft),
  );
  const isRecorded = isClaimUpdated || (await readClaim(claim.key))?.candidate?.id === id;
  const idsToDiscard = isRecorded ? orphanedDrafts.map((purchase) => purchase.id) : [id];
  await Promise.allSettled(idsToDiscard.map((purchaseId) => discardDraft(erp, purchaseId)));
  return readRecordedPurchase(context, details);
}

/** Throws unless the ERP's totals match the approved draft. A mismatched draft is removed. */
async function verifyTotals(
  erp: ErpClient,
  purchase: Purchase,
  { draft }: NewOrder,
): Promise<void> {
  if (matchesDraftTotals(purchase, draft)) return;
  const formatTotals = ({
    net,
    total,
    currency,
  }: Pick<Purchase, "net" | "total" | "currency">): string =>
    `${formatMoney(roundAmount(total, currency), currency)} (net ${roundAmount(net, currency)})`;
  const difference = `${erp.name} makes it ${formatTotals(purchase)}, but ${formatTotals(draft)} was approved`;
  if (await discardDraft(erp, purchase.id))
    throw new ManualActionRequiredError(
      `${difference}. Correct ${purchase.name} there, then try again.`,
    );
  throw new ErpRefusalError(
    `${difference}, so it was not confirmed. Check its taxes and its decimals for prices.`,
  );
}

/** Cancels the entry's purchase in the ERP, and only then marks the entry as cancelled. */
async function cancelEntry({ erp, entry }: PlacementContext): Promise<OrderBookEntry | undefined> {
  if (entry?.order.status !== "placed" || !entry.order.erp) return entry;
  await ensureCancelled(erp, entry.order.erp.id);
  await writeOrder(toCancelledEntry(entry), entry.order);
  return toCancelledEntry(entry);
}

/**
 * Confirms `purchase` and stores it as the order. The purchase that it replaces is cancelled first,
 * so the two are never both confirmed.
 */
async function completePlacement(
  context: PlacementContext,
  purchase: Purchase,
  details: NewOrder,
): Promise<void> {
  const { erp, settings, claim } = context;
  const previousEntry = await cancelEntry(context).catch(async (error: unknown) => {
    if (error instanceof ErpRefusalError && (await discardDraft(erp, purchase.id)))
      throw new ManualActionRequiredError(
        `${purchase.name} is confirmed as well. ${error.message}`,
      );
    throw error;
  });
  const { id, name, total, currency } = await ensureConfirmed(erp, purchase);
  const erpRecord = { system: settings.system, id, name, total: roundAmount(total, currency) };
  await writeOrder(
    buildPlacedEntry(claim.number, details, previousEntry?.order, erpRecord),
    previousEntry?.order,
  );
}

/** Resolves an earlier attempt: removes its draft or, if it was confirmed, stores it as the order. */
async function resolvePendingAttempt(
  orderState: OrderState,
  company: CompanyConfig,
): Promise<OrderState> {
  const pendingCandidate = getPendingCandidate(orderState);
  if (!pendingCandidate) return orderState;
  const context = await createPlacementContext(orderState, pendingCandidate.erp, company);
  const purchase = await discardDraft(context.erp, pendingCandidate.id);
  if (purchase) await completePlacement(context, purchase, pendingCandidate.details);
  return { claim: orderState.claim, entry: await readOrder(orderState.claim.number) };
}

/** Places `details.draft`, replacing any existing order. The order book holds the outcome. */
export async function placeOrder(
  initialState: OrderState,
  details: NewOrder,
  company: CompanyConfig,
): Promise<void> {
  const orderErp = initialState.entry
    ? initialState.entry.order.erp && initialState.claim.candidate?.erp
    : (await company.loadSettings()).erp;
  const pendingCandidate = getPendingCandidate(initialState);
  const isResumed =
    pendingCandidate &&
    matchesOrder(pendingCandidate, details) &&
    hashErpIdentity(pendingCandidate.erp) === hashErpIdentity(orderErp);
  const orderState = isResumed ? initialState : await resolvePendingAttempt(initialState, company);
  const { claim, entry } = orderState;
  // If an earlier attempt did place the first order, only an amendment may change it.
  if (entry && !initialState.entry) return;

  // The embedded order book is idempotent by order number, so one write places the order.
  if (!orderErp) {
    await writeOrder(buildPlacedEntry(claim.number, details, entry?.order), entry?.order);
    return;
  }
  const context = await createPlacementContext(orderState, orderErp, company);
  const resumedPurchase = isResumed
    ? await readActivePurchase(context.erp, pendingCandidate.id)
    : undefined;
  const purchase = resumedPurchase ?? (await createAndRecordPurchase(context, details, company));
  await verifyTotals(context.erp, purchase, details);
  await completePlacement(context, purchase, details);
}

/**
 * Cancels every purchase of the claim that is confirmed or could still be confirmed. The order book
 * holds the outcome.
 */
export async function cancelPlacement(
  initialState: OrderState,
  company: CompanyConfig,
): Promise<void> {
  const { claim, entry } = initialState;
  if (entry && !entry.order.erp) {
    if (entry.order.status === "placed") await writeOrder(toCancelledEntry(entry), entry.order);
    return;
  }
  // After this write, an attempt that is still running cannot record a new draft.
  if (!(await updateClaim(claim))) {
    const latestClaim = (await readClaim(claim.key)) ?? claim;
    return cancelPlacement({ claim: latestClaim, entry: await readOrder(claim.number) }, company);
  }
  const orderState = await resolvePendingAttempt(initialState, company);
  if (claim.candidate && orderState.entry)
    await cancelEntry(await createPlacementContext(orderState, claim.candidate.erp, company));
}
