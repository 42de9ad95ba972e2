import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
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

type State = Pick<Task, "running" | "error">;

function controls(setState: (state: State) => void): Pick<Task, "run" | "cancel"> {
  let controller: AbortController | undefined;
  return {
    run(label, job) {
      controller?.abort();
      const { signal } = (controller = new AbortController());
      // A worker's reports come by a channel of their own, and may arrive after its result.
      let ended = false;
      const show = (next: State) => void (signal.aborted || ended || setState(next));
      const end = (last: State) => {
        show(last);
        ended = true;
      };
      show({ running: { label } });
      job((share, step = label) => show({ running: { label: step, share } }), signal).then(
        () => end({}),
        (error: unknown) => end({ error: error instanceof Error ? error.message : String(error) }),
      );
    },
    cancel() {
      controller?.abort();
      setState({});
    },
  };
}

/** One piece of slow work at a time, cancelled when the component goes. */
export function useTask(): Task {
  const [state, setState] = useState<State>({});
  const [own] = useState(() => controls(setState));
  useEffect(() => own.cancel, [own]);
  return { ...state, ...own };
}

/** The same, for work that outlives any one component. */
export function sharedTask(): () => Task {
  const state = signal<State>({});
  const own = controls((next) => (state.value = next));
  return () => ({ ...state.value, ...own });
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
