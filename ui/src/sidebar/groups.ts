import type { Project, Session, SessionKey } from "../api/generated";
import { folderName } from "../format/format";
import { isBusy, needsUser } from "../session/attention";

export interface Group {
  root: string;
  name: string;
  /** Newest first. */
  sessions: Session[];
}

const USUALLY_LISTED = 8;

/** In the order of their names, so that a project stays where the user last saw it. */
export function groupByProject(sessions: Iterable<Session>, projects: readonly Project[]): Group[] {
  const groups = new Map<string, Group>();
  for (const session of [...sessions].sort((a, b) => a.createdAt - b.createdAt).reverse()) {
    const root = session.projectRoot;
    let group = groups.get(root);
    if (!group) {
      group = { root, name: projects.find((project) => project.root === root)?.name ?? folderName(root), sessions: [] };
      groups.set(root, group);
    }
    group.sessions.push(session);
  }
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
