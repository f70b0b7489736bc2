import { html } from "hono/html";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import type { Delivery } from "../../../../lib/stores/deliveries.ts";
import { formatDateTime } from "../dates.ts";

/** Warns of each failed notification, whose recipient may not know that the request needs them. */
export const renderFailedDeliveries = (deliveries: Delivery[], workspace: Workspace): Html[] =>
  deliveries
    .filter(({ status }) => status === "failed")
    .map(
      ({ person, channel, at, error }) =>
        html`<p class="note">
          A message did not reach ${getPersonName(person, workspace)} by ${channel}.
          <small>Last tried ${formatDateTime(at, workspace)} · ${error}</small>
        </p>`,
    );
