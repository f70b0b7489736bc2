import { Argument } from "commander";
import type { CurrentUser } from "../../contracts/api/sign-in.ts";
import { type Page, type RequestItem, RequestListName } from "../../contracts/api/views.ts";
import { formatMoney } from "../../lib/values/money.ts";
import {
  createRemoteCommand,
  parsePositiveInteger,
  type RemoteOptions,
} from "../client/command.ts";
import { type ApiClient, connectToStack } from "../client/server.ts";
import { formatTable, printResult } from "../output.ts";

/** Fetches pages until it has more than `limit` items, so the caller can tell that more exist. */
async function fetchRequestItems(
  server: ApiClient,
  listName: string | undefined,
  limit: number,
): Promise<RequestItem[]> {
  const items: RequestItem[] = [];
  const query = new URLSearchParams(listName && { list: listName });
  for (;;) {
    const page = await server.get<Page<RequestItem>>(`/requests?${query.toString()}`);
    items.push(...page.items);
    if (!page.next || items.length > limit) return items;
    query.set("next", page.next);
  }
}

const formatRequestTable = (items: RequestItem[], { currency }: CurrentUser): string =>
  formatTable([
    ["ID", "REVISION", "STATUS", "NET", "FROM", "WAITING ON", "TITLE"],
    ...items.map(({ id, revision, status, baseNet, requester, waitingOn, title }) => [
      id,
      String(revision),
      status,
      baseNet ? formatMoney(baseNet, currency) : "",
      requester,
      waitingOn.join(", "),
      title,
    ]),
  ]);

export const listCommand = createRemoteCommand(
  "list",
  "list requests, such as those that wait for you",
)
  .addArgument(
    new Argument("[which]", "by default all, if you may see them, or else mine").choices(
      RequestListName.options,
    ),
  )
  .option("--limit <number>", "the most to print", parsePositiveInteger, 50)
  .action(async (listName: string | undefined, options: RemoteOptions & { limit: number }) => {
    const server = await connectToStack(options);
    const [fetchedItems, me] = await Promise.all([
      fetchRequestItems(server, listName, options.limit),
      server.get<CurrentUser>("/me"),
    ]);
    const items = fetchedItems.slice(0, options.limit);
    const hasMore = fetchedItems.length > items.length;
    printResult(
      options,
      { items, more: hasMore },
      items.length > 0 ? formatRequestTable(items, me) : "There are none.",
    );
    if (hasMore) console.error("There are more. Raise --limit to see them.");
  });
