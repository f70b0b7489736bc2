// The state machine: a loop around the orchestrator, with one state for each worker. A running
// execution keeps its original definition but invokes the newest code. The payloads of these states
// (contracts/governance/messages.ts) must therefore stay readable, and their functions must keep their ids.
import { Duration } from "aws-cdk-lib";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import * as sfn from "aws-cdk-lib/aws-stepfunctions";
import { LambdaInvoke, SqsSendMessage } from "aws-cdk-lib/aws-stepfunctions-tasks";
import { Construct } from "constructs";
import { type AgentName, agentRegistry, workerNames } from "../contracts/agents/agent-registry.ts";
import { RETRYABLE_ERROR_NAME } from "../contracts/governance/messages.ts";
import type { Agents } from "./agents.ts";
import { hasReservedConcurrency, MAX_SHARED_CONCURRENCY } from "./concurrency.ts";

const JITTERED_BACKOFF = {
  interval: Duration.seconds(1),
  backoffRate: 2,
  jitterStrategy: sfn.JitterType.FULL,
};

/**
 * Throttling is not an agent's failure.
 * The total delay is at most 1 + 2 + 4 + 8 + 16 + 5 × 20 = 131 s.
 */
const THROTTLE_RETRY: sfn.RetryProps = {
  ...JITTERED_BACKOFF,
  errors: ["Lambda.TooManyRequestsException"],
  maxAttempts: 10,
  maxDelay: Duration.seconds(20),
};

/**
 * Retries only errors that incurred no cost, so never a timeout.
 * The total delay is at most 1 + 2 = 3 s.
 */
const WORKER_RETRY: sfn.RetryProps = {
  ...JITTERED_BACKOFF,
  errors: [
    RETRYABLE_ERROR_NAME,
    "Lambda.ServiceException",
    "Lambda.AWSLambdaException",
    "Lambda.SdkClientException",
  ],
  maxAttempts: 2,
};

/**
 * Decide restarts from the last checkpoint, so any error is safe to retry. The total delay is at
 * most 1 + 2 + 4 = 7 s.
 */
const ORCHESTRATOR_RETRY: sfn.RetryProps = {
  ...JITTERED_BACKOFF,
  errors: [sfn.Errors.ALL],
  maxAttempts: 3,
};

/** Added to each task timeout, so that Lambda's own timeout fires first even after a cold start. */
const COLD_START_SECONDS = 10;

/** Wake-ups do not depend on this timeout. It bounds how long a lost token can stall a job. */
const MAX_WAIT = Duration.days(7);

/** Half of an agent's reserved concurrency, so that one large job does not starve the others. */
const MAX_CONCURRENT_TASKS = 10;

export class Workflow extends Construct {
  readonly stateMachine: sfn.StateMachine;

  constructor(scope: Construct, id: string, { agents, queue }: { agents: Agents; queue: IQueue }) {
    super(scope, id);

    const createInvokeState = (
      stateName: string,
      agent: AgentName,
      retryPolicy: sfn.RetryProps,
      path?: string,
    ): sfn.TaskStateBase =>
      LambdaInvoke.jsonPath(this, stateName, {
        inputPath: path,
        resultPath: path,
        lambdaFunction: agents.functions[agent],
        payloadResponseOnly: true,
        retryOnServiceExceptions: false,
        taskTimeout: sfn.Timeout.duration(
          Duration.seconds(agentRegistry.agents[agent].timeoutSeconds + COLD_START_SECONDS),
        ),
      })
        .addRetry(THROTTLE_RETRY)
        .addRetry(retryPolicy);

    const decide = createInvokeState("Decide", "orchestrator", ORCHESTRATOR_RETRY);

    // The caught error replaces the reply, and the orchestrator decides how to handle it.
    const noReply = sfn.Pass.jsonPath(this, "No reply");
    const agentChoice = sfn.Choice.jsonPath(this, "Which agent?");
    for (const agent of workerNames) {
      agentChoice.when(
        sfn.Condition.stringEquals("$.agent", agent),
        createInvokeState(agent, agent, WORKER_RETRY).addCatch(noReply),
      );
    }
    const delegate = sfn.Map.jsonPath(this, "Delegate", {
      itemsPath: "$.items",
      resultPath: "$.items",
      maxConcurrency: hasReservedConcurrency(this) ? MAX_CONCURRENT_TASKS : MAX_SHARED_CONCURRENCY,
    }).itemProcessor(agentChoice);

    const wait = SqsSendMessage.jsonPath(this, "Wait", {
      queue,
      integrationPattern: sfn.IntegrationPattern.WAIT_FOR_TASK_TOKEN,
      messageBody: sfn.TaskInput.fromObject({
        kind: "wait",
        job: sfn.JsonPath.stringAt("$.job"),
        execution: sfn.JsonPath.numberAt("$.execution"),
        turn: sfn.JsonPath.numberAt("$.turn"),
        token: sfn.JsonPath.taskToken,
      }),
      taskTimeout: sfn.Timeout.duration(MAX_WAIT),
      resultPath: sfn.JsonPath.DISCARD,
    }).addCatch(decide, { errors: [sfn.Errors.TIMEOUT], resultPath: sfn.JsonPath.DISCARD });

    const nextChoice = sfn.Choice.jsonPath(this, "Next?")
      .when(sfn.Condition.stringEquals("$.next", "delegate"), delegate.next(decide))
      .when(sfn.Condition.stringEquals("$.next", "wait"), wait.next(decide))
      .otherwise(sfn.Succeed.jsonPath(this, "Finished"));
    // Most turns have a single task, which skips the Map and its Choice and so saves two of five
    // billed transitions.
    for (const agent of workerNames) {
      const singleTask = createInvokeState(`${agent} alone`, agent, WORKER_RETRY, "$.item");
      singleTask.addCatch(decide, { resultPath: "$.item" }).next(decide);
      nextChoice.when(sfn.Condition.stringEquals("$.next", agent), singleTask);
    }

    this.stateMachine = new sfn.StateMachine(this, "Job", {
      stateMachineType: sfn.StateMachineType.STANDARD,
      definitionBody: sfn.DefinitionBody.fromChainable(decide.next(nextChoice)),
    });
  }
}
