import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Annotations, CustomResource, FileSystem } from "aws-cdk-lib";
import { type IRole, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Asset } from "aws-cdk-lib/aws-s3-assets";
import { Provider } from "aws-cdk-lib/custom-resources";
import { Construct } from "constructs";
import type { Workspace } from "../contracts/workspace/workspace.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

interface InitialWorkspaceProps {
  stores: Stores;
  /** The role that writes the workspace store. */
  role: IRole | undefined;
  workspace: Workspace | undefined;
}

/** Publishes `workspace` as data during deployment. No function's bundle contains it. */
export class InitialWorkspace extends Construct {
  readonly #publication?: CustomResource;

  constructor(scope: Construct, id: string, { stores, role, workspace }: InitialWorkspaceProps) {
    super(scope, id);
    const publisher = new Service(this, "publish", {
      entry: "deployment/publish-workspace/handler.ts",
      timeoutSeconds: 60,
      role,
    });
    stores.grantWriter(publisher, "api");
    if (!workspace) {
      Annotations.of(this).addWarningV2(
        "countersign:no-workspace",
        "A first deployment needs -c workspace=DIR.",
      );
      return;
    }

    // The workspace contains personal data, so it is staged in a private directory
    // until the CDK has copied it.
    const stagingDirectory = FileSystem.mkdtemp("countersign-");
    const path = join(stagingDirectory, "workspace.json");
    writeFileSync(path, JSON.stringify(workspace));
    const asset = new Asset(this, "Folder", { path });
    rmSync(stagingDirectory, { recursive: true });
    publisher.allowActions(["s3:GetObject"], [asset.bucket.arnForObjects(asset.s3ObjectKey)]);
    const assumedBy = new ServicePrincipal("lambda.amazonaws.com");
    const frameworkOnEventRole = new Role(this, "ProviderRole", { assumedBy });
    publisher.logGroup.grantWrite(frameworkOnEventRole);
    const { serviceToken } = new Provider(this, "Provider", {
      onEventHandler: publisher,
      frameworkOnEventRole,
      logGroup: publisher.logGroup,
    });
    this.#publication = new CustomResource(this, "Publication", {
      serviceToken,
      properties: { Bucket: asset.s3BucketName, Key: asset.s3ObjectKey },
    });
  }

  /**
   * Publishes after all sibling constructs exist. Publishing triggers invitations, which must not
   * be sent for a stack that then rolls back.
   */
  addSiblingDependencies(): void {
    const siblings = this.node.scope?.node.children.filter((child) => child !== this) ?? [];
    this.#publication?.node.addDependency(...siblings);
  }
}
