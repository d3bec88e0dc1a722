import { Channel, invoke } from "@tauri-apps/api/core";
import { call } from "./client";
import type { Event, Snapshot } from "./generated";
import { paced } from "./paced";

export type Sequenced = Event & { seq: number };

export interface Follower {
  /** Whatever was known before may be out of date. */
  onSnapshot(snapshot: Snapshot): void;
  onEvents(events: Sequenced[]): void;
  onFailure(error: unknown): void;
}

let currentChannel: Channel<Sequenced[]> | undefined;

/** Takes a snapshot and follows the events after it, and starts again whenever events were missed. */
export async function follow(follower: Follower): Promise<void> {
  const channel = new Channel<Sequenced[]>(
    paced((events) => {
      if (channel !== currentChannel) return;
      if (events.some(({ event }) => event === "events.reset")) void follow(follower);
      else follower.onEvents(events);
    }),
  );
  currentChannel = channel;
  try {
    const snapshot = await call("engine.snapshot", {});
    if (channel !== currentChannel) return;
    follower.onSnapshot(snapshot);
    await invoke("subscribe", { after: snapshot.seq, channel });
  } catch (error) {
    if (channel === currentChannel) follower.onFailure(error);
  }
}
