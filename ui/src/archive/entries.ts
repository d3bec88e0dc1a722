import type { Session, Worktree } from "../api/generated";
import { folderName } from "../format/format";

/** A deleted session with its worktree, or either one alone. */
export interface Entry {
  key: string;
  title: string;
  project: string;
  archivedAt: number;
  session?: Session;
  worktree?: Worktree;
}

/**
 * Newest first. A child session goes and comes back with its parent, so it has no entry beside that one.
 * A loop's children are read in its history.
 */
export function archiveEntries(sessions: readonly Session[], worktrees: Iterable<Worktree>): Entry[] {
  const byId = new Map([...worktrees].map((worktree) => [worktree.id, worktree]));
  const keys = new Set(sessions.map(({ key }) => key));
  const ofSessions = sessions
    .filter(({ parentKey, loopId }) => !loopId && (!parentKey || !keys.has(parentKey)))
    .map((session) => ({
      key: session.key,
      title: session.title,
      project: folderName(session.projectRoot),
      archivedAt: session.archivedAt ?? session.updatedAt,
      session,
      worktree: session.worktree && byId.get(session.worktree.id),
    }));
  const listed = new Set(ofSessions.map(({ worktree }) => worktree));
  const alone = [...byId.values()]
    .filter((worktree) => worktree.removedAt && !listed.has(worktree))
    .map((worktree) => ({
      key: worktree.id,
      title: worktree.name,
      project: folderName(worktree.repoRoot),
      archivedAt: worktree.removedAt!,
      worktree,
    }));
  return [...ofSessions, ...alone].sort((a, b) => b.archivedAt - a.archivedAt);
}
