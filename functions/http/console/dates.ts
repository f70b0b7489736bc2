import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { memoizePerWorkspace } from "../../../lib/purchasing/workspace/workspace-index.ts";

const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

const getDateTimeFormat = memoizePerWorkspace(
  ({ settings }) =>
    new Intl.DateTimeFormat("en-GB", {
      dateStyle: "medium",
      timeStyle: "short",
      timeZone: settings.company.timeZone,
    }),
);

/** Formats an ISO date as `1 Mar 2027`, which is unambiguous in every country. */
export const formatDate = (day: string): string => DATE_FORMAT.format(new Date(day));

/** Formats `timestamp` as `1 Mar 2027, 14:05`, in the company's time zone. */
export const formatDateTime = (timestamp: string, workspace: Workspace): string =>
  getDateTimeFormat(workspace).format(new Date(timestamp));
