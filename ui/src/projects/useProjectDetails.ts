import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { call } from "../api/client";
import type { ProjectDetails } from "../api/generated";
import { useLoad } from "../components/useLoad";
import { useOnReturn } from "../components/useOnReturn";

const changes = signal(0);

/** Call it after changing a project's trust or rules. */
export const refreshProjectDetails = () => void changes.value++;

/** What is at `cwd`. */
export function useProjectDetails(cwd?: string) {
  return useProjectLoad(() => (cwd ? call("projects.inspect", { cwd }) : undefined), cwd);
}

/** Loads what depends on a project's files and trust, and again whenever those may have changed. */
export function useProjectLoad<T>(load: () => Promise<T> | undefined, cwd?: string) {
  const details = useLoad(load, [cwd]);
  useEffect(() => {
    const seen = changes.peek();
    return changes.subscribe((now) => now !== seen && details.reload());
  }, []);
  useOnReturn(details.reload);
  return details;
}

export function asksForTrust({ trusted, commands, agentFiles }: ProjectDetails): boolean {
  return !trusted && Object.keys(commands).length + agentFiles.length > 0;
}
