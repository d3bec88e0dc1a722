import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { call } from "../api/client";
import type { ProjectDetails } from "../api/generated";
import { useLoad } from "../components/useLoad";

const changes = signal(0);

/** Call it after changing a project's trust or rules. */
export const refreshProjectDetails = () => void changes.value++;

/** What is at `cwd`. It looks again when the user comes back to the window, perhaps from a terminal. */
export function useProjectDetails(cwd?: string) {
  const details = useLoad(() => (cwd ? call("projects.inspect", { cwd }) : undefined), [cwd]);
  useEffect(() => {
    const seen = changes.peek();
    const stopWatching = changes.subscribe((now) => now !== seen && details.reload());
    addEventListener("focus", details.reload);
    return () => {
      stopWatching();
      removeEventListener("focus", details.reload);
    };
  }, []);
  return details;
}

export function asksForTrust({ trusted, commands, agentFiles }: ProjectDetails): boolean {
  return !trusted && Object.keys(commands).length + agentFiles.length > 0;
}
