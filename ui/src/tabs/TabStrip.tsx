import { useComputed } from "@preact/signals";
import { ChevronDown, Pin, Plus, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SessionKey } from "../api/generated";
import { IconButton } from "../components/Button";
import { Menu } from "../components/Menu";
import { StateMark } from "../components/StateMark";
import { stateOf } from "../session/attention";
import { KEYS } from "../shortcuts/keys";
import { pinnedTabs, selectedKey, sessions, tabs } from "../state/store";
import { page } from "../state/view";
import { closeTab, openTab } from "./actions";
import { cycle } from "./order";
import styles from "./TabStrip.module.css";
import { useDragging } from "./useDragging";

const ALWAYS_IN_VIEW = 4;

export function TabStrip() {
  const list = useRef<HTMLDivElement>(null);
  const shown = page.value ? undefined : selectedKey.value;
  const tabStop = shown ?? tabs.value[0];

  useLayoutEffect(() => {
    list.current?.querySelector("[aria-selected=true]")?.parentElement?.scrollIntoView({ inline: "nearest" });
  }, [shown]);

  /** Arrows only move the focus: opening a tab hands it to the composer. */
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const buttons = [...list.current!.querySelectorAll<HTMLElement>("[role=tab]")];
    cycle(buttons, event.target as HTMLElement, event.key === "ArrowRight" ? 1 : -1)?.focus();
  }

  return (
    <div class={styles.strip}>
      <div
        ref={list}
        class={styles.tabs}
        role="tablist"
        aria-label="Open sessions"
        onKeyDown={onKeyDown}
        onWheel={(event) => (event.currentTarget.scrollLeft += event.deltaY)}
      >
        {tabs.value.map((key) => (
          <Tab key={key} sessionKey={key} selected={key === shown} tabStop={key === tabStop} />
        ))}
      </div>
      <IconButton icon={Plus} label="New session" keys={KEYS.newSession.label} onClick={() => openTab()} />
      {tabs.value.length > ALWAYS_IN_VIEW && <AllTabs shown={shown} />}
    </div>
  );
}

function AllTabs({ shown }: { shown?: SessionKey }) {
  const items = tabs.value.map((key) => ({
    label: sessions.value.get(key)?.title ?? "",
    checked: key === shown,
    run: () => openTab(key),
  }));
  return <Menu label="All tabs" icon={ChevronDown} items={items} />;
}

function Tab({ sessionKey, selected, tabStop }: { sessionKey: SessionKey; selected: boolean; tabStop: boolean }) {
  const session = useComputed(() => sessions.value.get(sessionKey)).value;
  const [hovered, setHovered] = useState(false);
  const { offset, handlers } = useDragging(sessionKey);
  const pinned = pinnedTabs.value.includes(sessionKey);
  if (!session) return null;
  return (
    <div
      class={styles.tab}
      role="presentation"
      data-dragged={offset !== undefined || undefined}
      style={{ translate: offset ? `${offset}px` : "" }}
      onPointerEnter={() => setHovered(true)}
      onPointerLeave={() => setHovered(false)}
      onAuxClick={(event) => event.button === 1 && !pinned && closeTab(sessionKey)}
    >
      <button
        role="tab"
        aria-selected={selected}
        tabIndex={tabStop ? 0 : -1}
        title={session.title}
        onClick={() => openTab(sessionKey)}
        {...handlers}
      >
        <StateMark state={stateOf(session)} />
        <span class="truncate">{session.title}</span>
        {pinned && <Pin class="faint" role="img" aria-label="Pinned" />}
      </button>
      {(selected || hovered) && !pinned && (
        <IconButton
          small
          icon={X}
          label={`Close ${session.title}`}
          aria-hidden
          tabIndex={-1}
          onClick={() => closeTab(sessionKey)}
        />
      )}
    </div>
  );
}
