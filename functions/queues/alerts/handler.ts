// Emails each alert on the bus to the owners.
// A `rejections` alert also goes to the procurement lead.
import * as z from "zod";
import { LimitName } from "../../../contracts/governance/limits.ts";
import { BusEventDetail } from "../../../contracts/governance/messages.ts";
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { sendNotificationMail } from "../../../lib/notifications/mail.ts";
import { hasRole } from "../../../lib/purchasing/request/permissions.ts";
import { withObservability } from "../../../lib/runtime/observability.ts";

const AlertEvent = z.object({ detail: BusEventDetail });

export const handler = withObservability(async (event: unknown) => {
  const { code, message, ...target } = AlertEvent.parse(event).detail;
  const { workspace } = await loadCurrentContext();
  const isLimitAlert = "job" in target && LimitName.safeParse(code).success;
  const notification = {
    ...target,
    subject: `Alert: ${isLimitAlert ? `the limit on ${code} is reached` : code}`,
    lead: isLimitAlert
      ? `${message} You can raise the limit for this request and resume it, or cancel it.`
      : message,
    action: "job" in target ? "See the request" : "See the figures",
  };
  const roles = code === "rejections" ? ["owner", "lead"] : ["owner"];
  const recipients = workspace.people.filter((person) => hasRole(person, ...roles));
  await Promise.all(
    recipients.map(({ email }) => sendNotificationMail(email, notification, workspace)),
  );
});
