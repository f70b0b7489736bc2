import { Aspects, Duration, Stack } from "aws-cdk-lib";
import {
  Alarm,
  ComparisonOperator,
  Dashboard,
  Metric,
  type MetricOptions,
  Stats,
  TextWidget,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Queue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct, type IConstruct } from "constructs";
import {
  type MetricName,
  METRICS_NAMESPACE,
  STACK_NAME_VARIABLE,
} from "../contracts/governance/monitoring.ts";
import { createGraph, createJobTables, createStatusTable } from "./dashboard.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

/** Alarm descriptions, keyed by the anchor of the alarm's runbook entry. */
const ALARM_DESCRIPTIONS = {
  "hard-limits": "A job has reached a hard limit, or the day's model spend has.",
  "open-breakers": "A breaker has opened after repeated failures.",
  "contract-rejections": "An agent's reply was invalid, or an agent refused its input.",
  "dead-letters": "A message could not be handled. It is lost after 14 days at most.",
  "failed-executions": "A job's execution has failed.",
  "stale-lists": "A sanctions list or the ECB's rates are stale or missing.",
  "failed-backfill": "The backfill failed to rebuild a derived store from a job's history.",
};

/**
 * Requires two consecutive periods, because a newly configured list is missing
 * until its first download.
 */
const STALE_FEED_ALARM = { period: Duration.minutes(30), periods: 2 };

interface MonitoringProps {
  /** Every function and dead-letter queue in this scope is monitored, including those added later. */
  deployment: IConstruct;
  stores: Stores;
  stateMachine: IStateMachine;
  /** The functions that write job history. */
  writers: Service[];
  onCall: ITopic;
  publicUrl: string;
}

/** The alarms, which page `onCall`, and the dashboard. */
export class Monitoring extends Construct {
  readonly #onCall: ITopic;
  /** The context value `runbook` is the location of the team's copy of the runbook. */
  readonly #runbook = String(this.node.tryGetContext("runbook") ?? "countersign/docs/runbook.md");
  readonly #operationsUrl: string;

  constructor(scope: Construct, id: string, props: MonitoringProps) {
    super(scope, id);
    const { deployment, stores, stateMachine, writers, onCall, publicUrl } = props;
    this.#onCall = onCall;
    this.#operationsUrl = `${publicUrl}/operations`;

    const errorMetrics = {
      "hard-limits": this.#createMetric("hardLimits"),
      "open-breakers": this.#createMetric("openedBreakers"),
      "contract-rejections": this.#createMetric("contractRejections"),
      "failed-executions": stateMachine.metricFailed(),
    };
    for (const [anchor, metric] of Object.entries(errorMetrics))
      this.#createAlarm(this, anchor as keyof typeof errorMetrics, metric);
    const staleFeedsMetric = this.#createMetric("staleFeeds", {
      period: STALE_FEED_ALARM.period,
      statistic: Stats.MAXIMUM,
    });
    this.#createAlarm(this, "stale-lists", staleFeedsMetric, STALE_FEED_ALARM.periods);

    const monitor = new Service(this, "watch", {
      entry: "scheduled/agent-health/handler.ts",
      timeoutSeconds: 20,
      memoryMb: 256,
    });
    stores.grantRead(monitor, "ledgers", "switches");
    new Rule(this, "Look", {
      schedule: Schedule.rate(Duration.minutes(5)),
      targets: [new LambdaFunction(monitor)],
    });

    const deadLetterGraph = createGraph("Dead letters");
    const markdown = `[The operations page](${this.#operationsUrl}) has each clause's rate, and 13 months of figures. The runbook: ${this.#runbook}`;
    new Dashboard(this, "Dashboard", {
      defaultInterval: Duration.days(7),
      widgets: [
        [new TextWidget({ markdown, width: 24, height: 1 }), createStatusTable(monitor)],
        [
          createGraph("Faults", ...Object.values(errorMetrics)),
          deadLetterGraph,
          createGraph("Lists and rates", staleFeedsMetric, this.#createMetric("failedDownloads")),
          createGraph(
            "Model calls",
            this.#createMetric("modelCall"),
            this.#createMetric("modelFault"),
          ),
        ],
        createJobTables(writers),
      ],
    });

    Aspects.of(deployment).add({
      visit: (node) => {
        if (node instanceof Service)
          node.addEnvironment(STACK_NAME_VARIABLE, Stack.of(this).stackName);
        if (!(node instanceof Queue && node.node.id === "DeadLetters")) return;
        const queueDepth = node.metricApproximateNumberOfMessagesVisible();
        this.#createAlarm(node, "dead-letters", queueDepth);
        deadLetterGraph.addLeftMetric(queueDepth);
      },
    });
  }

  /** Pages `onCall` when `metric` is above 0. */
  addAlarm(anchor: keyof typeof ALARM_DESCRIPTIONS, metric: Metric): void {
    this.#createAlarm(this, anchor, metric);
  }

  #createMetric(metricName: MetricName, options?: MetricOptions): Metric {
    return new Metric({
      namespace: METRICS_NAMESPACE,
      metricName,
      dimensionsMap: { service: Stack.of(this).stackName },
      statistic: Stats.SUM,
      ...options,
    });
  }

  #createAlarm(
    scope: Construct,
    anchor: keyof typeof ALARM_DESCRIPTIONS,
    metric: Metric,
    periods = 1,
  ): void {
    new Alarm(scope, anchor, {
      metric,
      threshold: 0,
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      evaluationPeriods: periods,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      alarmDescription: `${ALARM_DESCRIPTIONS[anchor]}\n\nRunbook: ${this.#runbook}#${anchor}\n\nOperations: ${this.#operationsUrl}`,
    }).addAlarmAction(new SnsAction(this.#onCall));
  }
}
