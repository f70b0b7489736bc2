// The dashboard's widgets. A log query costs nothing until the dashboard is viewed.
import {
  GraphWidget,
  type IMetric,
  type IWidget,
  LogQueryWidget,
} from "aws-cdk-lib/aws-cloudwatch";
import { modelAgentNames } from "../contracts/agents/agent-registry.ts";
import { TARGET_LIMIT_RATE } from "../contracts/api/operations.ts";
import { LimitName } from "../contracts/governance/limits.ts";
import { LOG_MESSAGES } from "../contracts/governance/monitoring.ts";
import type { Service } from "./service.ts";

/** A dashboard is 24 grid units wide. */
const [FULL_WIDTH, HALF_WIDTH, QUARTER_WIDTH] = [24, 12, 6];

const createLogTable = (
  title: string,
  width: number,
  sources: Service[],
  [message, ...queryLines]: [line: keyof typeof LOG_MESSAGES, ...string[]],
): IWidget =>
  new LogQueryWidget({
    title,
    width,
    height: width === FULL_WIDTH ? 3 : 5,
    logGroupNames: sources.map(({ logGroup }) => logGroup.logGroupName),
    queryLines: [`filter message = "${LOG_MESSAGES[message]}"`, ...queryLines],
  });

const NEWEST_FIRST = "sort @timestamp desc";

export const createGraph = (title: string, ...left: IMetric[]): GraphWidget =>
  new GraphWidget({ title, left, width: QUARTER_WIDTH, leftYAxis: { min: 0 } });

/** Shows the state of breakers, compliance and switches that `monitor` last logged. */
export const createStatusTable = (monitor: Service): IWidget =>
  createLogTable(
    "Breakers, compliance and switches",
    FULL_WIDTH,
    [monitor],
    [
      "standing",
      NEWEST_FIRST,
      "display @timestamp, openBreakers, fallingShort, stoppedSwitches",
      "limit 1",
    ],
  );

/** Builds tables of job statistics from the logs of `writers`. */
export function createJobTables(writers: Service[]): IWidget[] {
  const createStatsTable = (title: string, width: number, aggregates: string): IWidget =>
    createLogTable(title, width, writers, ["finished", `stats ${aggregates}`]);
  const createRecentEventsTable = (
    title: string,
    line: keyof typeof LOG_MESSAGES,
    fields: string,
  ): IWidget =>
    createLogTable(title, HALF_WIDTH, writers, [
      line,
      NEWEST_FIRST,
      `display @timestamp, ${fields}`,
      "limit 50",
    ]);
  const buildPercentileQuery = (field: string): string =>
    `pct(${field}, 50) as median, pct(${field}, 99) as p99`;
  const costAggregates = modelAgentNames.map((agent) => `sum(cost.${agent}) as ${agent}`);
  const limitHitRates = LimitName.options.map((limit) => `avg(hit.${limit}) * 100 as ${limit}`);
  return [
    createStatsTable("Outcomes", HALF_WIDTH, "count(*) as jobs by outcome"),
    createStatsTable("Deepest handoff", HALF_WIDTH, "count(*) as jobs by handoffDepth"),
    createStatsTable("Time to draft, ms", QUARTER_WIDTH, buildPercentileQuery("draftMs")),
    createStatsTable("Model cost per job, $", QUARTER_WIDTH, buildPercentileQuery("dollars")),
    createStatsTable("Model cost by agent, $", HALF_WIDTH, costAggregates.join(", ")),
    createStatsTable(
      `Finished jobs that hit each limit, % (aim: under ${TARGET_LIMIT_RATE * 100})`,
      FULL_WIDTH,
      limitHitRates.join(", "),
    ),
    createRecentEventsTable("Alerts and warnings", "announced", "type, code, job"),
    createRecentEventsTable("Contract rejections", "rejected", "agent, code, job"),
  ];
}
