// Finds omissions that leave a workspace valid but block its requests.
import { computeDigest } from "../../contracts/digest.ts";
import { getStaleAgeDays } from "../../contracts/workspace/lists.ts";
import { TABLE_NAMES } from "../../contracts/workspace/tables.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { findBudget } from "../../lib/purchasing/budget/budgets.ts";
import { getOfferCurrency } from "../../lib/purchasing/order/offers.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { isInDateRange } from "../../lib/values/calendar.ts";
import { getExchangeRate } from "../../lib/values/money.ts";
import {
  type Finding,
  reportFailure,
  reportWarning,
  summarizeNames,
  withDefaultPass,
} from "./finding.ts";

/** The domains that RFC 2606 reserves. No mail is ever delivered to them. */
const RESERVED_DOMAIN = /[@.](example\.(com|net|org)|example|test|invalid)$/;

function* checkBudgets({
  workspace: { people, budgets },
  today,
}: CurrentContext): Generator<Finding> {
  const advice = "Add a row that covers today to budgets.csv.";
  const costCentres = new Set(people.flatMap(({ costCentre }) => costCentre ?? []));
  const unfundedCentres = [...costCentres].filter((centre) => !findBudget(budgets, centre, today));
  if (!budgets.some(({ from, until }) => isInDateRange(today, from, until)))
    yield reportFailure("No budget applies today, so every request is blocked.", advice);
  else if (unfundedCentres.length > 0)
    yield reportFailure(
      `No budget applies today to ${summarizeNames(unfundedCentres)}, so its requests are blocked.`,
      advice,
    );
}

function* checkPrices({ workspace, today }: CurrentContext): Generator<Finding> {
  const { catalogue, ecb } = workspace;
  const euroRates = ecb && !getStaleAgeDays(ecb, today) ? ecb.entries : undefined;
  const settings = { euroRates, ...workspace.settings };
  const currencies = new Set(catalogue.map((offer) => getOfferCurrency(offer, workspace)));
  const currenciesWithoutRate = [...currencies].filter(
    (currency) => !getExchangeRate(currency, settings),
  );
  if (currenciesWithoutRate.length > 0)
    yield reportFailure(
      `The catalogue has prices in ${summarizeNames(currenciesWithoutRate)}, with no rate, so they can't be ordered.`,
      `Add each to rates in countersign.yaml, or ${ecb ? "have the ECB's rates downloaded" : "set dailyRates: ecb"}.`,
    );
  const expiredOffers = catalogue.filter(
    ({ validUntil }) => !isInDateRange(today, undefined, validUntil),
  );
  if (expiredOffers.length > 0)
    yield reportWarning(
      `Prices have expired for ${summarizeNames(expiredOffers.map(({ sku }) => sku))}.`,
      "Renew or remove those rows of catalogue.csv.",
    );
}

export function checkWorkspace(context: CurrentContext): Finding[] {
  const { people, suppliers, catalogue, budgets } = context.workspace;
  const findings = [...checkBudgets(context), ...checkPrices(context)];
  const unreachablePeople = people.filter(({ email }) => RESERVED_DOMAIN.test(email));
  if (unreachablePeople.length > 0)
    findings.push(
      reportWarning(
        `Example addresses get no mail and no invitation: ${summarizeNames(unreachablePeople.map(({ id }) => id))}.`,
        "Put your own people in people.csv.",
      ),
    );
  return withDefaultPass(
    findings,
    `People: ${people.length}. Suppliers: ${suppliers.length}. Prices: ${catalogue.length}. Budgets: ${budgets.length}.`,
  );
}

/** Returns a warning if `localWorkspace` differs from the stack's `activeWorkspace`. */
export function compareWorkspaces(
  localWorkspace: Workspace,
  activeWorkspace: Workspace,
): Finding[] {
  const changedParts = (["yaml", ...TABLE_NAMES] as const)
    .filter((part) => computeDigest(localWorkspace[part]) !== computeDigest(activeWorkspace[part]))
    .map((part) => (part === "yaml" ? "settings" : part));
  const message = `The folder's ${summarizeNames(changedParts)} differ from the stack's, which are what was checked.`;
  return changedParts.length > 0
    ? [reportWarning(message, "Run countersign publish, or pull.")]
    : [];
}
