import { useComputed } from "@preact/signals";
import { ChevronDown, Plus, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SessionKey } from "../api/generated";
import { IconButton } from "../components/Button";
import { Menu } from "../components/Menu";
import { StateMark } from "../components/StateMark";
import { stateOf } from "../session/attention";
import { KEYS } from "../shortcuts/keys";
import { selectedKey, sessions, tabs } from "../state/store";
import { page } from "../state/view";
import { closeTab, openTab } from "./actions";
import { cycle } from "./order";
import styles from "./TabStrip.module.css";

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
  if (!session) return null;
  return (
    <div
      class={styles.tab}
      role="presentation"
      onPointerEnter={() => setHovered(true)}
      onPointerLeave={() => setHovered(false)}
      onAuxClick={(event) => event.button === 1 && closeTab(sessionKey)}
    >
      <button
        role="tab"
        aria-selected={selected}
        tabIndex={tabStop ? 0 : -1}
        title={session.title}
        onClick={() => openTab(sessionKey)}
      >
        <StateMark state={stateOf(session)} />
        <span class="truncate">{session.title}</span>
      </button>
      {(selected || hovered) && (
        <IconButton
          small
          icon={X}
          label={`Close ${session.title}`}
          tabIndex={-1}
          onClick={() => closeTab(sessionKey)}
        />
      )}
    </div>
  );
}
