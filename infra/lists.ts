import { Duration } from "aws-cdk-lib";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import { Construct } from "constructs";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

/** Refreshes the official sanctions lists and the ECB's rates, if the workspace configures any. */
export class Lists extends Construct {
  constructor(scope: Construct, id: string, { stores }: { stores: Stores }) {
    super(scope, id);
    const downloader = new Service(this, "lists", {
      entry: "scheduled/lists/handler.ts",
      timeoutSeconds: 900,
      concurrency: 1,
      memoryMb: 2048,
    });
    stores.grantWriter(downloader, "lists");
    stores.grantRead(downloader, "workspace");
    // Each feed is downloaded once a day. The shorter interval picks up new and failed feeds.
    new Rule(this, "Look", {
      schedule: Schedule.rate(Duration.minutes(15)),
      targets: [new LambdaFunction(downloader)],
    });
  }
}
