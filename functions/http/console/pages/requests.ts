import { html } from "hono/html";
import type { Page, RequestItem } from "../../../../contracts/api/views.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { renderRequestList } from "../components/request-list.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

const TITLES = { mine: "My requests", all: "All requests" };

export const renderRequestListPage = (
  list: keyof typeof TITLES,
  { items, next }: Page<RequestItem>,
  caller: Caller,
): Html =>
  renderLayout(
    { title: TITLES[list], path: `/${list}`, caller },
    html`${renderHeading(TITLES[list], `/requests.csv?list=${list}`)}
    ${renderRequestList(items, "There are no requests to show.", caller)}
    ${renderNextPageLink(next, "Earlier requests")}`,
  );
