import { Duration } from "aws-cdk-lib";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import { Construct } from "constructs";
import type { Identity } from "./identity.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

interface AccountsProps {
  identity: Identity;
  stores: Stores;
}

/**
 * Synchronizes the user pool with people.csv. A role that may set passwords can sign in as any
 * user, so this function has its own role and no HTTP route.
 */
export class Accounts extends Construct {
  constructor(scope: Construct, id: string, { identity, stores }: AccountsProps) {
    super(scope, id);
    const syncService = new Service(this, "accounts", {
      entry: "scheduled/accounts/handler.ts",
      timeoutSeconds: 55,
    });
    stores.grantWriter(syncService, "accounts");
    stores.grantRead(syncService, "workspace");
    identity.grantUserManagement(syncService);
    new Rule(this, "EveryMinute", {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(syncService)],
    });
  }
}
