// Policy findings about a request's quotes.
import type { PolicyTask } from "../../../contracts/agents/policy.ts";
import {
  type DraftLine,
  type Finding,
  FINDING_SEVERITY,
} from "../../../contracts/purchasing/draft.ts";
import type { Settings, Workspace } from "../../../contracts/workspace/workspace.ts";
import { createScreener } from "../../screening/screener.ts";
import { formatMoney, roundAmount } from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";
import { getItemIdentifier, needsQuotes } from "../supplier/quotes.ts";
import { screenSupplier } from "../supplier/suppliers.ts";
import { includeFindingIf } from "./verdict.ts";

/** Lists the quotes that count as competition: valid, not from a blocked supplier, one per supplier. */
function listCompetingQuotes(
  { quotes = [] }: PolicyTask,
  currentWorkspace: Workspace,
): NonNullable<PolicyTask["quotes"]> {
  const usableQuotes = quotes.filter(
    ({ rejected, supplier, supplierName }) =>
      !rejected &&
      screenSupplier({ supplier, supplierName }, currentWorkspace).every(
        ({ code }) => FINDING_SEVERITY[code] !== "block",
      ),
  );
  const screenName = createScreener(
    usableQuotes.map(({ supplierName }, index) => ({
      list: "quotes",
      id: String(index),
      names: [supplierName],
    })),
  );
  return usableQuotes.filter(
    ({ supplierName }, index) =>
      !screenName(supplierName).hits.some(({ id, score }) => score === 1 && Number(id) < index),
  );
}

/** Checks that each item has valid quotes from enough suppliers. A catalogue price does not count. */
export function checkQuoteCount(
  baseNet: string | undefined,
  task: PolicyTask,
  settings: Settings,
  currentWorkspace: Workspace,
): Finding[] {
  const { quotes: rule, currency } = settings;
  if (!rule || !needsQuotes(baseNet, task.singleSource, settings)) return [];
  const quotedItems = listCompetingQuotes(task, currentWorkspace).flatMap(({ lines }) => [
    ...new Set(lines.map(({ item }) => normalizeName(item))),
  ]);
  const quotesByItem = Map.groupBy(quotedItems, (item) => item);
  const countQuotes = (line: DraftLine): number =>
    quotesByItem.get(normalizeName(getItemIdentifier(line)))?.length ?? 0;
  const underquotedLine = task.drafts
    .flatMap(({ lines }) => lines)
    .find((line) => line.source.kind !== "freight" && countQuotes(line) < rule.minimum);
  if (!underquotedLine) return [];
  const limit = formatMoney(roundAmount(rule.above, currency), currency);
  const countText =
    quotedItems.length > 0
      ? ` ${underquotedLine.description} has ${countQuotes(underquotedLine)}.`
      : "";
  const message = `Above ${limit}, a purchase needs ${rule.minimum} quotes or a written reason for a single source.${countText}`;
  return [{ code: "quotes-missing", message }];
}

/** Returns a finding for each rejected quote. */
export const checkRejectedQuotes = ({ quotes = [] }: PolicyTask): Finding[] =>
  quotes.flatMap(({ supplier, supplierName, rejected }) =>
    includeFindingIf(rejected, {
      code: "quote-rejected",
      supplier,
      message: `No quote from ${supplierName} is used. ${rejected}`,
    }),
  );
