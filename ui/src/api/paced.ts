const LONGEST_REST_MS = 500;

/**
 * Passes batches on, and after each rests as long as the page took to draw it. Those that arrive meanwhile go as one,
 * so a fast stream can never queue up more drawing than there is time for, nor keep the keyboard waiting.
 */
export function paced<T>(deliver: (batch: T[]) => void): (batch: T[]) => void {
  let waiting: T[][] = [];
  let resting = false;

  function flush() {
    const batch = waiting.flat();
    waiting = [];
    resting = batch.length > 0;
    if (!resting) return;
    const began = performance.now();
    setTimeout(() => setTimeout(flush, Math.min(performance.now() - began, LONGEST_REST_MS)));
    deliver(batch);
  }

  return (batch) => {
    waiting.push(batch);
    if (!resting) flush();
  };
}
