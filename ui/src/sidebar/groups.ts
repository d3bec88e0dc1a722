import type { Project, Run, Session, SessionKey } from "../api/generated";
import { folderName } from "../format/format";
import { isBusy, needsUser } from "../session/attention";

export interface Group {
  root: string;
  name: string;
  /** Newest first. */
  sessions: Session[];
  runs: Run[];
}

const USUALLY_LISTED = 8;

const newestFirst = <T extends { createdAt: number }>(records: Iterable<T>) =>
  [...records].sort((a, b) => a.createdAt - b.createdAt).reverse();

/** In the order of their names, so that a project stays where the user last saw it. */
export function groupByProject(
  sessions: Iterable<Session>,
  projects: readonly Project[],
  runs: Iterable<Run>,
): Group[] {
  const groups = new Map<string, Group>();
  function groupOf(root: string): Group {
    if (!groups.has(root)) {
      const name = projects.find((project) => project.root === root)?.name ?? folderName(root);
      groups.set(root, { root, name, sessions: [], runs: [] });
    }
    return groups.get(root)!;
  }
  for (const session of newestFirst(sessions)) groupOf(session.projectRoot).sessions.push(session);
  for (const run of newestFirst(runs)) groupOf(run.projectRoot).runs.push(run);
  // `localeCompare` would load the collation tables at launch.
  const sortKey = ({ name, root }: Group) => `${name.toLowerCase()}\n${root}`;
  return [...groups.values()].sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}

/** The newest few, and any older one that is at work, needs the user or is selected. */
export function shortList(sessions: Session[], selected?: SessionKey): Session[] {
  return sessions.filter(
    (session, at) => at < USUALLY_LISTED || session.key === selected || isBusy(session) || needsUser(session),
  );
}
