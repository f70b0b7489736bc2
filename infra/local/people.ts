// Reads the people in the active workspace, which may have been edited since it was published.
import { DynamoDBClient, QueryCommand } from "@aws-sdk/client-dynamodb";
import {
  getTableVariableName,
  SNAPSHOTS_PREFIX,
  stores,
  WORKSPACE_LOG_PARTITION,
} from "../../contracts/storage/stores.ts";
import type { Person } from "../../contracts/workspace/tables.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { buildClientConfig } from "./dynamodb.ts";
import type { Fauxqs } from "./fauxqs.ts";
import type { Template } from "./template.ts";

export function createPeopleLoader(
  template: Template,
  endpoint: string,
  fauxqs: Fauxqs,
): () => Promise<Person[]> {
  const tableVariableName = getTableVariableName("workspace");
  const environment = template
    .listResources<{ Environment?: { Variables: Record<string, string> } }>("AWS::Lambda::Function")
    .map(({ properties }) => properties.Environment?.Variables)
    .find((variables) => variables?.[tableVariableName]);
  const client = new DynamoDBClient(buildClientConfig(endpoint));
  const latestEntryQuery = {
    TableName: environment?.[tableVariableName],
    KeyConditionExpression: "#log = :log",
    ExpressionAttributeNames: { "#log": stores.workspace.partition },
    ExpressionAttributeValues: { ":log": { S: WORKSPACE_LOG_PARTITION } },
    ScanIndexForward: false,
    Limit: 1,
  };
  let cache = { snapshotId: "", people: [] as Person[] };
  return async () => {
    const { Items } = await client.send(new QueryCommand(latestEntryQuery));
    const snapshotId = Items?.[0]?.bundle?.S ?? "";
    if (snapshotId !== cache.snapshotId) {
      const text = fauxqs.getObject(
        environment?.OBJECTS_BUCKET ?? "",
        SNAPSHOTS_PREFIX + snapshotId,
      );
      cache = {
        snapshotId,
        people: (JSON.parse(text) as { workspace: Workspace }).workspace.people,
      };
    }
    return cache.people;
  };
}
