// The engine's snapshot, and how each event changes it. A part that an event leaves alone keeps its identity.
import type {
  Approval,
  Draft,
  Event,
  Loop,
  LoopId,
  Project,
  Session,
  SessionKey,
  Snapshot,
  Tab,
} from "../api/generated";
import { isLive } from "../loops/presence";

export interface Live {
  sessions: ReadonlyMap<SessionKey, Session>;
  tabs: readonly SessionKey[];
  pinned: readonly SessionKey[];
  selected?: SessionKey;
  drafts: ReadonlyMap<string, Draft>;
  approvals: readonly Approval[];
  /** Most recently used first. */
  projects: readonly Project[];
  loops: ReadonlyMap<LoopId, Loop>;
}

export const nothingLive: Live = {
  sessions: new Map(),
  tabs: [],
  pinned: [],
  drafts: new Map(),
  approvals: [],
  projects: [],
  loops: new Map(),
};

const arranged = (tabs: Tab[]) => ({
  tabs: tabs.map((tab) => tab.sessionKey),
  pinned: tabs.filter((tab) => tab.pinned).map((tab) => tab.sessionKey),
});

export function fromSnapshot({ sessions, tabs, selected, drafts, approvals, projects, loops }: Snapshot): Live {
  return {
    sessions: new Map(sessions.map((session) => [session.key, session])),
    ...arranged(tabs),
    selected,
    drafts: new Map(drafts.map((draft) => [draft.id, draft])),
    approvals,
    projects,
    loops: new Map(loops.map((loop) => [loop.id, loop])),
  };
}

export function applyEvent(live: Live, { event, data }: Event): Live {
  switch (event) {
    case "session.changed":
      if (data.session.archivedAt !== undefined) return withoutSession(live, data.session.key);
      return { ...live, sessions: new Map(live.sessions).set(data.session.key, data.session) };
    case "session.closed":
      return withoutSession(live, data.sessionKey);
    case "tab.published":
      return live.tabs.includes(data.sessionKey) ? live : { ...live, tabs: [...live.tabs, data.sessionKey] };
    case "tab.hidden":
    case "tab.retired":
      return withoutTab(live, data.sessionKey);
    case "tabs.arranged":
      return { ...live, ...arranged(data.tabs) };
    case "tab.selected":
      return { ...live, selected: data.sessionKey };
    case "draft.changed":
      return { ...live, drafts: new Map(live.drafts).set(data.draft.id, data.draft) };
    case "draft.removed":
      return { ...live, drafts: without(live.drafts, data.id) };
    case "approval.asked":
      return { ...live, approvals: [...live.approvals.filter(({ id }) => id !== data.approval.id), data.approval] };
    case "approval.settled":
      return { ...live, approvals: live.approvals.filter(({ id }) => id !== data.id) };
    case "project.changed": {
      const others = live.projects.filter(({ root }) => root !== data.project.root);
      return { ...live, projects: [data.project, ...others].sort((a, b) => b.usedAt - a.usedAt) };
    }
    case "loop.changed": {
      const { loop } = data;
      return { ...live, loops: isLive(loop) ? new Map(live.loops).set(loop.id, loop) : without(live.loops, loop.id) };
    }
    default:
      return live;
  }
}

export function without<K, V>(map: ReadonlyMap<K, V>, key: K): Map<K, V> {
  const rest = new Map(map);
  rest.delete(key);
  return rest;
}

function withoutTab(live: Live, key: SessionKey): Live {
  const selected = live.selected === key ? undefined : live.selected;
  const stays = (tab: SessionKey) => tab !== key;
  return { ...live, selected, tabs: live.tabs.filter(stays), pinned: live.pinned.filter(stays) };
}

function withoutSession(live: Live, key: SessionKey): Live {
  return {
    ...withoutTab(live, key),
    sessions: without(live.sessions, key),
    approvals: live.approvals.filter(({ sessionKey }) => sessionKey !== key),
  };
}
