import { getHeapStatistics } from "node:v8";

/** Returns the bytes that this thread retains in its heap and buffers after garbage collection. */
export function measureLiveBytes() {
  // A collection frees buffers in the background, and only the next one waits for that to finish.
  globalThis.gc();
  globalThis.gc();
  const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
  return heap + external;
}
