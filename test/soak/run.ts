// Runs the soak test in rounds: users act, the stack becomes idle, and the clock advances a minute.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createRandom } from "./random.ts";
import { RuntimeProcess } from "./runtime-process.ts";
import { SimulatedJob } from "./simulated-job.ts";
import { computeBudgets, writeSoakWorkspace } from "./workspace.ts";

const MAX_OPEN_JOBS = 20;
/** Kills occur during this share of the jobs. The rest run in the last process, which is sampled. */
const KILL_PHASE_SHARE = 0.5;
/** The share of the last process's jobs that run before heap sampling starts. */
const WARM_UP_SHARE = 0.3;
const HEAP_SAMPLE_COUNT = 12;
/** The maximum wait for late messages after every job has ended. */
const MAX_DRAIN_MINUTES = 30;

export interface SoakSettings {
  seed: number;
  jobCount: number;
  kills: number;
  assembly: string;
  directory: string;
  onProgress?: (text: string) => void;
}

export type Evidence = Awaited<ReturnType<typeof runSoak>>;

/** Fetches each job's view and history from the API, four jobs at a time. */
async function fetchJobEvidence(simulatedJobs: SimulatedJob[], runtime: RuntimeProcess) {
  const jobs = [];
  const remainingJobs = simulatedJobs.values();
  const fetchRemainingJobs = async () => {
    for (const { id, sentInputs } of remainingJobs) {
      const view = await runtime.getResource(`/requests/${id}`);
      jobs.push({
        id,
        sentInputs,
        view,
        history: await runtime.getResource(`/requests/${id}/audit`),
      });
    }
  };
  await Promise.all([
    fetchRemainingJobs(),
    fetchRemainingJobs(),
    fetchRemainingJobs(),
    fetchRemainingJobs(),
  ]);
  return jobs;
}

export async function runSoak({
  seed,
  jobCount,
  kills,
  assembly,
  directory,
  onProgress,
}: SoakSettings) {
  await writeSoakWorkspace(join(directory, "workspace"), jobCount);
  const simulatedJobs: SimulatedJob[] = [];
  let openJobs: SimulatedJob[] = [];
  const countEndedJobs = () => simulatedJobs.length - openJobs.length;

  const faultCounts: Record<string, number> = {};
  const heapSamples: Record<string, { endedJobs: number; bytes: number }[]> = {};
  const usage: { endedJobs: number; rss: number; cpuMs: number }[] = [];
  const runtime = new RuntimeProcess({
    seed,
    assembly,
    directory,
    onMessage({ fault, heapSample }) {
      if (fault) faultCounts[fault] = (faultCounts[fault] ?? 0) + 1;
      else
        (heapSamples[heapSample.thread] ??= []).push({
          endedJobs: countEndedJobs(),
          bytes: heapSample.bytes,
        });
    },
  });

  const random = createRandom(seed, "kills");
  const killPhaseEnd = kills > 0 ? jobCount * KILL_PHASE_SHARE : 0;
  const warmUpEnd = killPhaseEnd + (jobCount - killPhaseEnd) * WARM_UP_SHARE;
  const isKillDue = () =>
    runtime.kills < kills && countEndedJobs() >= (killPhaseEnd * runtime.kills) / kills;
  const isHeapSampleDue = () =>
    runtime.kills === kills &&
    countEndedJobs() >= warmUpEnd + ((jobCount - warmUpEnd) * usage.length) / HEAP_SAMPLE_COUNT;

  /**
   * Kills the runtime at a random delay after one of `steps`,
   * while that step's work is in progress.
   */
  async function killDuringSteps(steps: Promise<void>[]) {
    await random.pickItem(steps);
    await setTimeout(random.drawInteger(300));
    await runtime.killAndRestart();
  }

  try {
    while (countEndedJobs() < jobCount) {
      while (openJobs.length < MAX_OPEN_JOBS && simulatedJobs.length < jobCount) {
        simulatedJobs.push(
          new SimulatedJob(
            runtime,
            createRandom(seed, simulatedJobs.length),
            `Job ${simulatedJobs.length}`,
          ),
        );
        openJobs.push(simulatedJobs.at(-1)!);
      }
      const steps = openJobs.map((job) => job.runStep());
      await Promise.all([...steps, isKillDue() && killDuringSteps(steps)]);
      openJobs = openJobs.filter(({ isFinished }) => !isFinished);
      await runtime.sendCommand("advanceMinute");
      if (isHeapSampleDue())
        usage.push({ endedJobs: countEndedJobs(), ...(await runtime.sendCommand("sampleHeap")) });
      onProgress?.(
        `${countEndedJobs()} of ${jobCount} jobs, ${runtime.kills} kills, minute ${runtime.minutes}`,
      );
      // Retries and redeliveries take about a second of real time,
      // which an idle round would not allow.
      if (openJobs.length < MAX_OPEN_JOBS / 4) await setTimeout(200);
    }

    let queues = await runtime.sendCommand("countMessages");
    for (
      let minute = 0;
      minute < MAX_DRAIN_MINUTES && Object.values(queues).some(Boolean);
      minute++
    ) {
      await runtime.sendCommand("advanceMinute");
      await setTimeout(500);
      queues = await runtime.sendCommand("countMessages");
    }
    return {
      memory: { heapSamples: structuredClone(heapSamples), usage },
      queues,
      faultCounts: { ...faultCounts },
      kills: runtime.kills,
      limits: computeBudgets(jobCount),
      jobs: await fetchJobEvidence(simulatedJobs, runtime),
      listedJobs: await runtime.listAllItems("/requests"),
      orders: await runtime.listAllItems("/orders"),
      budgets: await runtime.listAllItems("/budgets"),
      publicKey: (await runtime.getResource("/audit/key")).publicKey,
    };
  } finally {
    await runtime.stopProcess();
  }
}
