import type { Run } from "../api/generated";

export function RunLinks({ runs }: { runs: Run[] }) {
  return <>{runs.map((run) => run.title)}</>;
}
