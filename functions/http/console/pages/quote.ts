// The form in which a buyer manually enters a supplier's quote.
import { html } from "hono/html";
import { InvalidInputError, parseInput } from "../../../../contracts/invalid-input.ts";
import type { ManualQuoteBody } from "../../../../contracts/job/inputs.ts";
import type { RequestLineInput } from "../../../../contracts/purchasing/request.ts";
import { NonNegativeDecimal } from "../../../../contracts/values.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { buildJobTitle } from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { getItemIdentifier } from "../../../../lib/purchasing/supplier/quotes.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import { formatDecimal } from "../../../../lib/values/money.ts";
import { normalizeName } from "../../../../lib/values/names.ts";
import { renderDatalist, renderTextArea } from "../components/fields.ts";
import { type FormState, type FormValues, getCompanyLocale, parseNumberField } from "../form.ts";
import { renderHeading, renderLayout } from "./layout.ts";

const PRICE_PREFIX = "price-";
const ITEM_PREFIX = "item-";

/** Reads each price entered in `form`, paired with the item from the same row. */
export function parseQuotePrices(form: FormValues, caller: Caller): ManualQuoteBody["lines"] {
  const prices = Object.entries(form).flatMap(([name, text = ""]) => {
    const item = name.startsWith(PRICE_PREFIX) && form[name.replace(PRICE_PREFIX, ITEM_PREFIX)];
    if (!item) return [];
    const label = `The price of ${item}`;
    const unitPrice = parseInput(
      NonNegativeDecimal,
      parseNumberField(text, label, getCompanyLocale(caller)),
      label,
    );
    return [{ item, unitPrice }];
  });
  if (prices.length === 0) throw new InvalidInputError("Give the price of at least one item.");
  return prices;
}

/** Renders one price field, which applies to all `lines` of the same item. */
function renderPriceField(
  lines: RequestLineInput[],
  index: number,
  form: FormValues,
  workspace: Workspace,
): Html {
  const [line = {}] = lines;
  const [offer] = getWorkspaceIndex(workspace).listOffers(line.sku ?? "");
  const { description = offer?.description ?? line.sku, unit = offer?.unit ?? "each" } = line;
  const item = getItemIdentifier(line);
  // After another user's edit, `index` may refer to a different item.
  const enteredPrice = form[ITEM_PREFIX + index] === item && form[PRICE_PREFIX + index];
  const quantities = lines.map(({ quantity = "" }) => formatDecimal(quantity)).join(" + ");
  return html`<li>
    <input type="hidden" name="${ITEM_PREFIX + index}" value="${item}" />
    <div>
      ${description}<small>${[line.sku, `${quantities} wanted`].filter(Boolean).join(" · ")}</small>
    </div>
    <label class="price"
      >Price ${unit === "each" ? unit : `per ${unit}`}
      <input
        name="${PRICE_PREFIX + index}"
        value="${enteredPrice}"
        inputmode="decimal"
        aria-label="Price of ${description}"
    /></label>
  </li>`;
}

export function renderQuotePage(job: Job, { form, errorMessage }: FormState, caller: Caller): Html {
  const { workspace, today } = caller;
  const path = `/requests/${job.id}`;
  const title = `Enter a quote: ${buildJobTitle(job)}`;
  const requestedLines: RequestLineInput[] =
    job.request?.lines.filter(({ quantity }) => quantity) ?? [];
  const linesByItem = [
    ...Map.groupBy(requestedLines, (line) => normalizeName(getItemIdentifier(line))).values(),
  ];
  return renderLayout(
    { title, path, caller, errorMessage },
    html`${renderHeading(title)}
      <form class="columns" method="post" action="${path}/quote">
        <input type="hidden" name="revision" value="${form.revision}" />
        <div>
          <section class="card">
            <h2>Prices <small>before tax, after any discount</small></h2>
            <ul class="rows pairs plain">
              ${linesByItem.map((lines, index) => renderPriceField(lines, index, form, workspace))}
            </ul>
            <small>Leave out what the supplier did not offer.</small>
          </section>
        </div>
        <div>
          <div class="card fields">
            <h2>The quote</h2>
            <label
              >Supplier <input name="supplier" list="supplier" value="${form.supplier}" required
            /></label>
            <label
              >Currency <input name="currency" maxlength="3" value="${form.currency}" required
            /></label>
            <label
              >Valid until
              <input
                type="date"
                name="validUntil"
                min="${today}"
                value="${form.validUntil}"
                required
            /></label>
            <label
              >Its reference <input name="reference" maxlength="40" value="${form.reference}"
            /></label>
            ${renderTextArea("Comment", "comment", form.comment)}
            <small>It replaces any other quote from this supplier, and everyone signs again.</small>
            <p class="actions">
              <button>Save quote</button>
              <a class="button quiet" href="${path}">Discard</a>
            </p>
          </div>
          ${renderDatalist(
            "supplier",
            workspace.suppliers.map(({ name }) => name),
          )}
        </div>
      </form>`,
  );
}
