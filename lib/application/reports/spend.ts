import type { Page } from "../../../contracts/api/views.ts";
import { resolveSupplierName } from "../../purchasing/request/format.ts";
import type { Caller } from "../caller.ts";
import { readSummaryPage } from "../requests/request-lists.ts";

/** The number of requests that one page of spend scans. */
const SPEND_PAGE_SIZE = 100;

/** An order's net amount in the company's currency, dated by its request. */
export interface SpendItem {
  day: string;
  supplier: string;
  baseNet: string;
}

export interface SpendPage extends Page<SpendItem> {
  /** The date of every scanned request, whether ordered or not, newest first. */
  days: string[];
}

/** Lists the spend of the latest requests: all for oversight roles, otherwise the caller's own. */
export async function listSpend(caller: Caller, next?: string): Promise<SpendPage> {
  const page = await readSummaryPage(caller, { next }, SPEND_PAGE_SIZE);

  const items = page.items
    .filter(({ status }) => status === "ordered")
    .flatMap(({ day, drafts }) =>
      drafts.map(({ supplier, baseNet }) => ({
        day,
        supplier: resolveSupplierName(supplier, caller.workspace),
        baseNet,
      })),
    );
  return { items, days: page.items.map(({ day }) => day), next: page.next };
}
