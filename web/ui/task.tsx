import { useEffect, useRef, useState } from "preact/hooks";
import { Notice, Progress } from "./elements.tsx";

type Job = (progress: (share: number) => void, signal: AbortSignal) => Promise<unknown>;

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
    job((share) => show({ running: { label, share } }), signal).then(
      () => show({}),
      (error: unknown) => show({ error: error instanceof Error ? error.message : String(error) }),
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
