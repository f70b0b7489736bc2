import { Stack } from "aws-cdk-lib";
import type { Service } from "./service.ts";

/**
 * Lets `service` send from any verified identity, because the sender is a workspace setting that
 * changes without a deployment.
 */
export function grantSendMail(service: Service, publicUrl: string): void {
  const buildSesArn = (resource: string): string =>
    Stack.of(service).formatArn({ service: "ses", resource, resourceName: "*" });
  service.addEnvironment("PUBLIC_URL", publicUrl);
  // If an identity has a default configuration set, sending also needs permission on that set.
  const resources = [buildSesArn("identity"), buildSesArn("configuration-set")];
  // `ses:SendRawEmail` is required for MIME messages, such as those with attachments.
  service.allowActions(["ses:SendEmail", "ses:SendRawEmail"], resources);
}
