import { Duration } from "aws-cdk-lib";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import { Construct } from "constructs";
import type { Monitoring } from "./monitoring.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

interface BackfillProps {
  stores: Stores;
  /** The functions that write derived stores for live jobs. They share one role. */
  writers: [Service, ...Service[]];
  monitoring: Monitoring;
}

/**
 * Rebuilds derived stores from histories. A schedule triggers it, so a deployment never waits for
 * it, and each run resumes the previous one.
 */
export class Backfill extends Construct {
  constructor(scope: Construct, id: string, { stores, writers, monitoring }: BackfillProps) {
    super(scope, id);
    const backfill = new Service(this, "backfill", {
      entry: "scheduled/backfill/handler.ts",
      timeoutSeconds: 290,
      concurrency: 1,
      role: writers[0].role,
    });
    stores.grantWriter(backfill, "orchestrator");
    stores.grantRead(backfill, "inbox", "workspace");
    // Deployed after `writers`, so that their previous code does not write behind the cursor.
    backfill.node.addDependency(...writers);
    new Rule(this, "Schedule", {
      schedule: Schedule.rate(Duration.minutes(5)),
      targets: [new LambdaFunction(backfill)],
    });
    // The period spans several runs, so that a persistent failure pages once.
    const errors = backfill.metricErrors({ period: Duration.minutes(15) });
    monitoring.addAlarm("failed-backfill", errors);
  }
}
