import { setTimeout as pause } from "node:timers/promises";

/** Resolves to the first truthy value of `check`. An error counts as "not yet", and is reported at the deadline. */
export async function until(what, check, { timeout = 60_000, interval = 25 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    let last;
    try {
      last = await check();
      if (last) return last;
    } catch (error) {
      last = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}. Last: ${last?.message ?? last}`);
    await pause(interval);
  }
}
