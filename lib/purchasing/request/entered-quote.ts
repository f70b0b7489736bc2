// Validates a quote that a buyer enters manually.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { JobInput, ManualQuoteBody } from "../../../contracts/job/inputs.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import { getExchangeRate } from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";
import { getItemIdentifier } from "../supplier/quotes.ts";
import { findSupplierByNameVariant } from "../supplier/suppliers.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import { hasRole, requireRole } from "./permissions.ts";
import { type CurrentContext, getJobStatus, isSigned, requireRevision } from "./selectors.ts";
import type { Job } from "./state.ts";

/** A buyer can enter a quote from the end of intake until the last signature. */
export const canEnterQuote = (person: Person, job: Job): boolean =>
  hasRole(person, "buyer") &&
  job.request !== undefined &&
  job.questions.length === 0 &&
  !(job.ending ?? job.finished) &&
  job.pendingClosures.length === 0 &&
  !isSigned(job);

/**
 * Returns the inbox entry, or `undefined` for a duplicate. Each price applies to the currently
 * requested quantity.
 */
export function submitManualQuote(
  job: Job,
  person: Person,
  { revision, supplier: supplierIdOrName, comment, lines: prices, ...terms }: ManualQuoteBody,
  { workspace, now, today }: CurrentContext,
): JobInput | undefined {
  requireRole(person, "buyer", "enter a quote");
  const knownSupplier =
    getWorkspaceIndex(workspace).findSupplier(supplierIdOrName) ??
    findSupplierByNameVariant(supplierIdOrName, workspace);
  const supplier = knownSupplier?.id ?? supplierIdOrName;
  const priceByItem = new Map(
    prices.map(({ item, unitPrice }) => [normalizeName(item), unitPrice]),
  );
  const isDuplicate = job.inputs.some(
    (input) =>
      input.type === "quote-entered" &&
      computeDigest([input.by, input.revision, input.supplier]) ===
        computeDigest([person.id, revision, supplier]) &&
      input.quote.lines.every(
        ({ item, unitPrice }) => priceByItem.get(normalizeName(item)) === unitPrice,
      ),
  );
  if (isDuplicate) return undefined;
  requireRevision(job, revision);
  if (!canEnterQuote(person, job))
    throw new HttpError(
      409,
      `The request is ${getJobStatus(job)}, and takes no quote as it stands.`,
    );

  if (knownSupplier?.status === "blocked")
    throw new InvalidInputError(`supplier: ${knownSupplier.name} is blocked.`);
  if (terms.validUntil < today)
    throw new InvalidInputError("validUntil has passed. Ask for a new quote.");
  if (!getExchangeRate(terms.currency, workspace.settings))
    throw new InvalidInputError(`currency: the workspace has no rate for ${terms.currency}.`);
  if (priceByItem.size < prices.length)
    throw new InvalidInputError("lines has two prices for one item.");
  const lines = (job.request?.lines ?? []).flatMap(({ quantity, ...line }) => {
    const item = getItemIdentifier(line);
    const unitPrice = priceByItem.get(normalizeName(item));
    return unitPrice && quantity ? [{ item, quantity, unitPrice }] : [];
  });
  const requestedItems = new Set(lines.map(({ item }) => normalizeName(item)));
  const unknownItemIndex = prices.findIndex(({ item }) => !requestedItems.has(normalizeName(item)));
  if (unknownItemIndex >= 0) {
    throw new InvalidInputError(
      `lines[${unknownItemIndex}].item is not in the request. Give a line's sku, or its description if it has none.`,
    );
  }
  const commonFields = { by: person.id, at: now, revision, comment };
  return { type: "quote-entered", ...commonFields, supplier, quote: { ...terms, lines } };
}
