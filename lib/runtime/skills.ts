import type {
  AgentSkill,
  SkillInput,
  SkillOutput,
  WorkerName,
} from "../../contracts/agents/agent-registry.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import type { TaskContext } from "../governance/serve.ts";
import type { ModelFactory } from "../models/types.ts";

/** A worker's read access to the stores. Its IAM role permits only those in its registry entry. */
export interface WorkerStores {
  /** Loads the workspace snapshot that a job runs on. */
  loadSnapshot(snapshotId: string): Promise<Workspace>;
  /** Loads the current workspace. */
  loadCurrentWorkspace(): Promise<Workspace>;
  /** Loads the current workspace with its official sanctions lists. Screening must use this one. */
  loadWorkspaceWithLists(): Promise<Workspace>;
}

/**
 * Creates an agent's handlers: one for each skill in its registry entry, typed by that entry. The
 * `check` command passes no `models`.
 */
export type SkillsFactory<Agent extends WorkerName, Stores = WorkerStores> = (
  stores: Stores,
  models?: ModelFactory,
) => {
  [S in AgentSkill<Agent>]: (
    input: SkillInput<S>,
    taskContext: TaskContext<SkillOutput<S>>,
  ) => Promise<SkillOutput<S>>;
};
