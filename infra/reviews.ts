import { Duration } from "aws-cdk-lib";
import { type IEventBus, Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import type { IRole } from "aws-cdk-lib/aws-iam";
import { Construct } from "constructs";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

export interface ReviewsProps {
  stores: Stores;
  /** The role that writes user input. */
  role: IRole | undefined;
  bus: IEventBus;
}

/** Draws each day's review sample and stores its totals after the day ends. */
export class Reviews extends Construct {
  constructor(scope: Construct, id: string, { stores, role, bus }: ReviewsProps) {
    super(scope, id);
    const reviews = new Service(this, "reviews", {
      entry: "scheduled/reviews/handler.ts",
      timeoutSeconds: 900,
      concurrency: 1,
      role,
      environment: { EVENT_BUS: bus.eventBusName },
    });
    stores.grantWriter(reviews, "api");
    stores.grantRead(reviews, "summaries");
    bus.grantPutEventsTo(reviews);
    // Runs hourly because the workspace's time zone can change without a deployment.
    new Rule(this, "EveryHour", {
      schedule: Schedule.rate(Duration.hours(1)),
      targets: [new LambdaFunction(reviews)],
    });
  }
}
