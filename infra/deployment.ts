import { CfnOutput, Stack } from "aws-cdk-lib";
import { HttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import type { Connections } from "aws-cdk-lib/aws-ec2";
import type { IEventBus } from "aws-cdk-lib/aws-events";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { InvalidInputError } from "../contracts/invalid-input.ts";
import type { Workspace } from "../contracts/workspace/workspace.ts";
import { enableAccessLogs } from "./access-log.ts";
import { Accounts } from "./accounts.ts";
import { Agents } from "./agents.ts";
import { Alerts } from "./alerts.ts";
import { Approvals } from "./approvals.ts";
import { Backfill } from "./backfill.ts";
import { limitSharedConcurrency } from "./concurrency.ts";
import { Documents } from "./documents.ts";
import { HistoryKey } from "./history-key.ts";
import { HttpIngress } from "./http-ingress.ts";
import { type CompanyProvider, Identity, readProviderContext } from "./identity.ts";
import { InitialWorkspace } from "./initial-workspace.ts";
import { Lists } from "./lists.ts";
import { type NetworkProps, resolvePlacement } from "./network.ts";
import { Reviews } from "./reviews.ts";
import { setSecretsPrefix } from "./secrets.ts";
import { Stores } from "./stores.ts";
import { Workflow } from "./workflow.ts";

export interface DeploymentProps extends NetworkProps {
  /** The initial workspace, published only if the stack has none yet. */
  workspace?: Workspace;
  /** If set, users sign in only through this provider. Defaults to the context value `oidc`. */
  provider?: CompanyProvider;
  /** The prefix of every secret's name. */
  secretsPrefix: string;
  /** Context values that override the app's, within this construct only. */
  context?: Record<string, unknown>;
}

/** A role's policy is limited to 10 KB, and several functions add the same statements to one role. */
const FEATURE_FLAGS = { "@aws-cdk/aws-iam:minimizePolicies": true };

/** A complete countersign deployment for one company. */
export class Deployment extends Construct {
  readonly url: string;
  readonly bus: IEventBus;
  readonly onCall: ITopic;
  readonly erpConnections: Connections | undefined;

  constructor(scope: Construct, id: string, props: DeploymentProps) {
    super(scope, id);
    const { workspace, secretsPrefix, context } = props;
    // The sign-in domain is derived from the stack id, so a stack can have only one deployment.
    if (
      Stack.of(this)
        .node.findAll()
        .some((construct) => construct !== this && construct instanceof Deployment)
    )
      throw new InvalidInputError(
        `${this.node.path}: a stack holds one countersign. Use another stack.`,
      );
    for (const [key, value] of Object.entries({ ...FEATURE_FLAGS, ...context }))
      this.node.setContext(key, value);
    setSecretsPrefix(this, secretsPrefix);
    const provider = props.provider ?? readProviderContext(this);
    const erpPlacement = resolvePlacement(this, props);

    const httpApi = new HttpApi(this, "Http");
    enableAccessLogs(httpApi);
    const publicUrl = httpApi.apiEndpoint;

    const stores = new Stores(this, "Stores");
    const identity = new Identity(this, "Identity", { publicUrl, provider });
    const agents = new Agents(this, "Agents", { stores, erpPlacement });
    const approvals = new Approvals(this, "Approvals", { stores, publicUrl });
    const { queue } = approvals;
    const { stateMachine } = new Workflow(this, "Workflow", { agents, queue });
    approvals.connectStateMachine(stateMachine);
    const { orchestrator } = agents.functions;
    const alerts = new Alerts(this, "Alerts", { stores, orchestrator, stateMachine, publicUrl });
    approvals.subscribeToFinishedJobs(alerts.bus);
    const { api } = new HttpIngress(this, "FrontDoor", { httpApi, identity, stores, queue });
    new Documents(this, "Documents", { httpApi, identity, stores });
    // An external provider manages its own users.
    if (!provider) new Accounts(this, "Accounts", { identity, stores });
    const initialWorkspace = new InitialWorkspace(this, "Workspace", {
      stores,
      role: api.role,
      workspace,
    });

    new Lists(this, "Lists", { stores });
    new Reviews(this, "Reviews", { stores, role: api.role, bus: alerts.bus });
    const { interruptionHandler, monitoring } = alerts;
    new Backfill(this, "Backfill", {
      stores,
      writers: [orchestrator, interruptionHandler],
      monitoring,
    });

    identity.addSignInRoute(httpApi, api);
    const signers = [orchestrator, interruptionHandler];
    new HistoryKey(this, "HistoryKey", { signers, readers: [api] });

    limitSharedConcurrency(this);
    initialWorkspace.addSiblingDependencies();

    this.url = publicUrl;
    this.bus = alerts.bus;
    this.onCall = alerts.onCall;
    this.erpConnections = erpPlacement && agents.tools.erp.connections;

    new CfnOutput(this, "Console", { value: `${publicUrl}/`, description: "Open this to sign in" });
    new CfnOutput(this, "Url", { value: publicUrl, description: "For the API and the command" });
    new CfnOutput(this, "UserPool", { value: identity.pool.userPoolId });
    if (provider) new CfnOutput(this, "OidcRedirectUri", { value: identity.redirectUri });
    new CfnOutput(this, "OnCallTopic", { value: alerts.onCall.topicArn });
    new CfnOutput(this, "SecretsPrefix", { value: secretsPrefix });
  }
}
