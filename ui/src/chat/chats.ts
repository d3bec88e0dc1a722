// What the snapshot leaves out of a session: its transcript, queue and options, and the reader's place.
import { batch, signal } from "@preact/signals";
import type { VirtualItem } from "@tanstack/virtual-core";
import { asProblem, call } from "../api/client";
import type { Sequenced } from "../api/events";
import type { AgentOptions, History, Problem, QueuedMessage, SessionKey } from "../api/generated";
import { generation, onEvents, tabs } from "../state/store";
import { applyEvents, trimmed, withOlder, type Stretch } from "./items";

const ITEMS_KEPT = 300;
const CHATS_KEPT = 12;

/** An item that a search has found. */
export interface Target {
  itemId: number;
  query: string;
  /** The view has been there, and is free to leave. */
  shown?: boolean;
}

let chatsMade = 0;

export class Chat {
  readonly id = ++chatsMade;
  readonly target = signal<Target>();
  readonly history = signal<Stretch>();
  readonly queue = signal<readonly QueuedMessage[]>([]);
  readonly options = signal<AgentOptions>();
  readonly problem = signal<Problem>();
  /** The view stays at the end as items arrive. */
  readonly following = signal(true);
  /** The rows that the user has opened. */
  readonly opened = signal<ReadonlySet<string>>(new Set());
  place?: { offset: number; measurements: VirtualItem[] };

  /** Counts the loads that have ended, for whoever asked while one was under way. */
  readonly loads = signal(0);

  private stateSeq = 0;
  /** The events heard while a page is loading. */
  private meanwhile?: Sequenced[];

  constructor(
    readonly sessionKey: SessionKey,
    readonly generation: number,
    /** Reads part of the transcript in place of the whole. Such a chat has no queue and no options. */
    readonly excerpt?: (before?: number) => Promise<History>,
  ) {}

  load() {
    const { sessionKey } = this;
    return this.loading(async (meanwhile) => {
      const [history, state] = await Promise.all([
        this.page(),
        this.excerpt ? undefined : call("chat.state", { sessionKey }),
      ]);
      batch(() => {
        this.history.value = history;
        this.queue.value = state?.queue ?? [];
        this.options.value = state?.options;
        this.stateSeq = state?.seq ?? 0;
        this.apply(meanwhile);
      });
    });
  }

  reveal(target?: Target) {
    if (target) this.following.value = false;
    this.target.value = target;
  }

  loadOlder(limit?: number) {
    return this.loading(async (meanwhile) => {
      const page = await this.page(this.history.value?.items[0]?.id, limit);
      this.history.value = withOlder(this.history.value!, page, meanwhile);
    });
  }

  hear(events: Sequenced[]) {
    for (const event of events) this.meanwhile?.push(event);
    this.apply(events);
  }

  private page(before?: number, limit?: number) {
    return this.excerpt?.(before) ?? call("chat.history", { sessionKey: this.sessionKey, before, limit });
  }

  private apply(events: Sequenced[]) {
    if (!this.history.value) return;
    const history = applyEvents(this.history.value, events);
    this.history.value = this.following.value && !this.meanwhile ? trimmed(history, ITEMS_KEPT) : history;
    for (const { event, data, seq } of events) {
      if (seq <= this.stateSeq) continue;
      if (event === "queue.changed") this.queue.value = data.queue;
      if (event === "session.options") this.options.value = data.options;
    }
  }

  private async loading(work: (meanwhile: Sequenced[]) => Promise<void>) {
    if (this.meanwhile) return;
    this.meanwhile = [];
    try {
      await work(this.meanwhile);
      this.problem.value = undefined;
    } catch (error) {
      this.problem.value = asProblem(error);
    } finally {
      this.meanwhile = undefined;
      this.loads.value++;
    }
  }
}

/** Least recently shown first. */
const chats = new Map<SessionKey, Chat>();

/** Counts the chats that a rewind has made void, so that their views ask again. */
const voided = signal(0);

export function chatOf(sessionKey: SessionKey): Chat {
  void voided.value;
  let chat = chats.get(sessionKey);
  if (chat?.generation !== generation.value) {
    chat = new Chat(sessionKey, generation.value);
    void chat.load();
  }
  chats.delete(sessionKey);
  chats.set(sessionKey, chat);
  // An open tab that is scrolled up keeps its items, since they are its place.
  for (const [key, old] of [...chats].slice(0, -CHATS_KEPT)) {
    if (old.following.peek() || !tabs.peek().includes(key)) chats.delete(key);
  }
  return chat;
}

onEvents((events) => {
  const bySession = Map.groupBy(events, ({ data }) => ("sessionKey" in data ? data.sessionKey : undefined));
  for (const [key = "", own] of bySession) {
    if (!own.some(({ event }) => event === "chat.replaced")) chats.get(key)?.hear(own);
    else if (chats.delete(key)) voided.value++;
  }
});
