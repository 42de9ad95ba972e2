/**
 * Runs `work` once at a time. Calls that come meanwhile share one more run, so quick typing or
 * scrolling never queues up work whose answer nobody wants.
 */
export function latestOnly(work: () => Promise<void>) {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;

  function request(): Promise<void> {
    if (waiting) return waiting;
    const mine = running.then(() => {
      if (waiting === mine) waiting = undefined;
      return work();
    });
    running = mine.catch(() => undefined);
    return (waiting = mine);
  }

  /** Stops waiting for a run that will never end, because its worker has. */
  request.forget = () => {
    running = Promise.resolve();
    waiting = undefined;
  };
  return request;
}
