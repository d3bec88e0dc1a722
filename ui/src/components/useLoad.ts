import { useEffect, useMemo, useState } from "preact/hooks";
import { asProblem } from "../api/client";
import type { Problem } from "../api/generated";

export interface Loaded<T> {
  value?: T;
  problem?: Problem;
  /** The value in hand stays until the new one arrives. */
  reload(): void;
}

/** Runs `load` now and whenever `subject` changes. An answer about an earlier subject is never shown. */
export function useLoad<T>(load: () => Promise<T> | undefined, subject: unknown[]): Loaded<T> {
  const question = useMemo(() => ({}), subject);
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<{ question: object; value?: T; problem?: Problem }>();

  useEffect(() => {
    let wanted = true;
    load()?.then(
      (value) => wanted && setAnswer({ question, value }),
      (error) => wanted && setAnswer({ question, problem: asProblem(error) }),
    );
    return () => void (wanted = false);
  }, [question, attempt]);

  return { ...(answer?.question === question && answer), reload: () => setAttempt((count) => count + 1) };
}
