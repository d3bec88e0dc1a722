import { useState } from "preact/hooks";
import { asProblem } from "../api/client";
import type { Problem } from "../api/generated";

/** Work that a button starts, for a view that shows the failure itself. A toast would lie under a dialog. */
export function useAction(work: () => Promise<unknown>) {
  const [state, setState] = useState<{ running?: boolean; problem?: Problem }>({});
  function run() {
    if (state.running) return;
    setState({ running: true });
    work().then(
      () => setState({}),
      (error) => setState({ problem: asProblem(error) }),
    );
  }
  return { ...state, run };
}
