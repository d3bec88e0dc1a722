import { useEffect, useState } from "preact/hooks";
import { duration } from "./spending";

/** A length of time that keeps growing while `since` is given. */
export function useElapsed(millis: number, since?: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    if (since === undefined) return;
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [since]);
  return millis + (since === undefined ? 0 : Date.now() - since);
}

export function Elapsed({ millis = 0, since }: { millis?: number; since?: number }) {
  return <>{duration(useElapsed(millis, since))}</>;
}
