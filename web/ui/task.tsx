import { useEffect, useRef, useState } from "preact/hooks";
import { Notice, Progress } from "./elements.tsx";

/** `share` runs from 0 to 1. A `label` names the step, in place of the task's own. */
export type ReportProgress = (share?: number, label?: string) => void;
type Job = (progress: ReportProgress, signal: AbortSignal) => Promise<unknown>;

export interface Task {
  running?: { label: string; share?: number };
  error?: string;
  /** Starts `job` in place of any that is running. What it throws becomes `error`. */
  run: (label: string, job: Job) => void;
  cancel: () => void;
}

/** One piece of slow work at a time, cancelled when the component goes. */
export function useTask(): Task {
  const [state, setState] = useState<Pick<Task, "running" | "error">>({});
  const controller = useRef<AbortController | null>(null);
  useEffect(() => () => controller.current?.abort(), []);

  function run(label: string, job: Job) {
    controller.current?.abort();
    const { signal } = (controller.current = new AbortController());
    const show = (next: typeof state) => void (signal.aborted || setState(next));
    show({ running: { label } });
    // A worker's reports come by a channel of their own, and may arrive after its result.
    let ended = false;
    const end = (last: typeof state) => {
      ended = true;
      show(last);
    };
    job((share, step = label) => ended || show({ running: { label: step, share } }), signal).then(
      () => end({}),
      (error: unknown) => end({ error: error instanceof Error ? error.message : String(error) }),
    );
  }

  function cancel() {
    controller.current?.abort();
    setState({});
  }

  return { ...state, run, cancel };
}

/** A task's progress with a button to cancel it, or its error. */
export function TaskStatus({ task }: { task: Task }) {
  if (task.error) return <Notice tone="danger">{task.error}</Notice>;
  if (!task.running) return null;
  return (
    <Progress {...task.running}>
      <button onClick={task.cancel}>Cancel</button>
    </Progress>
  );
}
