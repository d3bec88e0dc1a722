// What the Changes panel is asked to show. Its own code loads on first use.
import { signal } from "@preact/signals";
import type { ChangesList, SessionKey } from "../api/generated";
import { panelShown } from "../preferences/preferences";

export { panelShown };

export type Span = Omit<ChangesList, "sessionKey">;

/** It covers the chat. */
export const panelWide = signal(false);
export const spans = signal<ReadonlyMap<SessionKey, Span>>(new Map());

export function showChanges(key: SessionKey, span: Span) {
  spans.value = new Map(spans.value).set(key, span);
  panelShown.value = true;
}

export function togglePanel() {
  panelShown.value = !panelShown.value;
  panelWide.value = false;
}
