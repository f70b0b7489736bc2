// Declares every store and its single writer. Tables, S3 prefixes and grants derive from this.

export interface KeySchema {
  partition: string;
  sort?: string;
}

export interface StoreSpec extends KeySchema {
  /** The only role that IAM allows to write the store. */
  writer: string;
  /** Indexes project keys only, so that most writes don't update them. */
  indexes?: Readonly<Record<string, KeySchema>>;
  /** Whether the store puts large values in S3, with its name as the prefix. */
  objects?: true;
  /** Another store that every reader of this one may also read. */
  readWith?: string;
  /** The TTL attribute, in epoch seconds. DynamoDB deletes lazily, so readers check it too. */
  expires?: string;
  /** The actions that the writer may perform in addition to `PutItem`. */
  changes?: readonly ("UpdateItem" | "DeleteItem")[];
}

/** Key attributes that are numbers. All others are strings. */
export const NUMERIC_KEYS: readonly string[] = ["seq"];

/** In several stores, the attribute `shelf` is a generic partition key. */
export const stores = {
  /** Each job's user inputs, in order. */
  inbox: {
    writer: "api",
    partition: "job",
    sort: "seq",
    indexes: { unread: { partition: "unread", sort: "at" } },
    objects: true,
    changes: ["UpdateItem"],
  },
  switches: { writer: "api", partition: "name" },
  /** A workspace snapshot is read together with the daily exchange rates in `lists`. */
  workspace: { writer: "api", partition: "name", sort: "seq", objects: true, readWith: "lists" },
  /** The result of the last sync of the user pool with people.csv. */
  accounts: { writer: "accounts", partition: "name" },
  history: { writer: "orchestrator", partition: "job", sort: "seq", objects: true },
  /** A row for each job, for lists and the sweep. */
  summaries: {
    writer: "orchestrator",
    partition: "id",
    indexes: {
      all: { partition: "shelf", sort: "submittedAt" },
      requester: { partition: "requester", sort: "submittedAt" },
      queue: { partition: "queue", sort: "submittedAt" },
      wake: { partition: "wakeOn", sort: "wakeAt" },
      finished: { partition: "shelf", sort: "finishedOn" },
    },
  },
  /** The review queue, the reviews, and each closed day's totals. */
  reviews: {
    writer: "api",
    partition: "shelf",
    sort: "key",
    indexes: { given: { partition: "log", sort: "at" } },
    changes: ["DeleteItem"],
  },
  ledgers: { writer: "orchestrator", partition: "name" },
  waits: { writer: "approvals", partition: "job", sort: "kind", changes: ["DeleteItem"] },
  deliveries: { writer: "approvals", partition: "job", sort: "notice" },
  /** The research agent's cached evidence about each supplier. */
  facts: { writer: "research", partition: "supplier", expires: "expires" },
  /** The official sanctions lists and exchange rates, as last downloaded. */
  lists: { writer: "lists", partition: "name", objects: true },
  /** Claims on order numbers, and the order book. */
  orders: {
    writer: "erp",
    partition: "shelf",
    sort: "key",
    objects: true,
    changes: ["UpdateItem"],
  },
} as const satisfies Record<string, StoreSpec>;

export type StoreName = keyof typeof stores;

/** The format of files, and of rows with no stored type. Each stored type has its own. */
export const DEFAULT_FORMAT = 1;

export const getTableVariableName = (store: StoreName): string => `${store.toUpperCase()}_TABLE`;
export const getServerVariableName = (server: string): string => `${server.toUpperCase()}_FUNCTION`;

/** The S3 prefix at which the orchestrator stores large inputs that only `agent` may read. */
export const getInputPrefix = (agent: string): string => `tasks/orchestrator/${agent}/`;
/** The S3 prefix at which `agent` stores its large replies and cached calls. */
export const getOutputPrefix = (agent: string): string => `tasks/${agent}/`;
/** The partition key of the workspace log. */
export const WORKSPACE_LOG_PARTITION = "versions";
/** The S3 prefix of workspace snapshots. */
export const SNAPSHOTS_PREFIX = "workspace/";
/** The S3 prefix of uploaded tables between their preview and their publication. */
export const STAGED_TABLES_PREFIX = "workspace/uploads/";
