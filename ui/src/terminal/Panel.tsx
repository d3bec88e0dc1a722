import { Bot, ExternalLink, Play, Plus, SquareTerminal, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Session, Terminal } from "../api/generated";
import { openUrl } from "../api/shell";
import { Button, IconButton } from "../components/Button";
import { Loading } from "../components/Placeholder";
import { focusPrompt } from "../composer/PromptBox";
import { reportFailure } from "../toasts/toasts";
import { worktrees } from "../worktrees/worktrees";
import { closeTerminal, openTerminal, selectTerminal } from "./actions";
import { HeightHandle, panelHeight } from "./HeightHandle";
import styles from "./Panel.module.css";
import { screenOf } from "./screen";
import { choiceOf, choose, terminalsOf } from "./terminals";

const keyboardIsLost = () => document.activeElement === document.body;

export function Panel({ session }: { session: Session }) {
  const all = terminalsOf(session.key);
  const { selected } = choiceOf(session.key);
  const shown = all.find(({ handle }) => handle === selected) ?? all.at(-1);
  const port = worktrees.value?.get(session.worktree?.id ?? "")?.port;
  useEffect(() => () => void (keyboardIsLost() && focusPrompt()), []);
  return (
    <section class={styles.panel} aria-label="Terminals" style={{ flexBasis: `${panelHeight.value}px` }}>
      <HeightHandle />
      <header>
        <div class={styles.tabs}>
          {all.map((terminal) => (
            <Tab key={terminal.handle} session={session} terminal={terminal} isShown={terminal === shown} />
          ))}
        </div>
        <IconButton small icon={Plus} label="New terminal" onClick={() => openTerminal(session)} />
        <span class="grow" />
        {port && all.some(({ run, exitCode }) => run && exitCode === undefined) && (
          <Button
            small
            look="quiet"
            icon={ExternalLink}
            onClick={() => openUrl(`http://localhost:${port}`).catch(reportFailure("Could not open the link"))}
          >
            localhost:{port}
          </Button>
        )}
      </header>
      {shown ? <View key={shown.handle} session={session} terminal={shown} /> : <Loading>Opening a terminal…</Loading>}
    </section>
  );
}

function Tab({ session, terminal, isShown }: { session: Session; terminal: Terminal; isShown: boolean }) {
  const { handle, agentId, run, exitCode } = terminal;
  const title = run && !agentId ? "Run" : terminal.title;
  const Icon = agentId ? Bot : run ? Play : SquareTerminal;
  return (
    <div class={styles.tab} data-agent={agentId}>
      <button type="button" aria-pressed={isShown} title={handle} onClick={() => selectTerminal(session, handle)}>
        <Icon />
        <span class="truncate">{title}</span>
        {exitCode !== undefined && (
          <span class={styles.ended} data-tone={exitCode ? "error" : "success"}>
            {exitCode ? `exit ${exitCode}` : "done"}
          </span>
        )}
      </button>
      <IconButton small icon={X} label={`Close ${title}`} onClick={() => closeTerminal(handle)} />
    </div>
  );
}

function View({ session: { key }, terminal: { handle } }: { session: Session; terminal: Terminal }) {
  const place = useRef<HTMLDivElement>(null);
  const { focus, selected = handle } = choiceOf(key);
  useLayoutEffect(() => screenOf(handle).showIn(place.current!), []);
  useLayoutEffect(() => {
    // When the selected terminal has closed, the one that takes its place takes its keyboard.
    if (!focus && !(selected !== handle && keyboardIsLost())) return;
    screenOf(handle).focus();
    choose(key, { focus: false, selected: handle });
  }, [focus]);
  return <div ref={place} class={styles.view} />;
}
