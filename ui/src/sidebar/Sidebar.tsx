import { useComputed } from "@preact/signals";
import { Archive, Bell, ChartColumn, Inbox, Search, Settings, SquarePen, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Resizer } from "../components/Resizer";
import { StateMark } from "../components/StateMark";
import { inboxCount } from "../inbox/waiting";
import { failedDrafts } from "../newSession/failedStarts";
import { sidebarWidth } from "../preferences/preferences";
import { loadRuns, runs, runsProblem } from "../runs/runs";
import { openNextNeedingUser } from "../session/actions";
import { needsUser } from "../session/attention";
import { KEYS } from "../shortcuts/keys";
import { openPalette } from "../shortcuts/windowCommands";
import { projects, selectedKey, sessions } from "../state/store";
import { page, type Page } from "../state/view";
import { openTab } from "../tabs/actions";
import { teamOfSession } from "../teams/teams";
import { groupByProject } from "./groups";
import { ProjectGroup } from "./ProjectGroup";
import styles from "./Sidebar.module.css";

export function Sidebar() {
  const groups = useComputed(() => {
    // A team lists its own members.
    const loose = [...sessions.value.values()].filter((session) => !teamOfSession(session));
    return groupByProject(loose, projects.value, runs.value.values());
  }).value;
  const needing = [...sessions.value.values()].filter(needsUser).length;
  const pageLink = (name: Page) => ({ current: page.value === name, onClick: () => (page.value = name) });
  return (
    <nav class={styles.sidebar} style={{ width: `${sidebarWidth.width.value}px` }} aria-label="Projects and sessions">
      <div class={styles.links}>
        <Link
          icon={SquarePen}
          label="New session"
          current={!page.value && !selectedKey.value}
          onClick={() => openTab()}
        >
          {failedDrafts.value.length > 0 ? (
            <StateMark state="failed" label="A session did not start" />
          ) : (
            <kbd>{KEYS.newSession.label}</kbd>
          )}
        </Link>
        <Link icon={Search} label="Search" onClick={openPalette}>
          <kbd>{KEYS.palette.label}</kbd>
        </Link>
        <Link icon={Bell} label="Needs you" disabled={needing === 0} onClick={openNextNeedingUser}>
          {needing > 0 && <kbd>{KEYS.needsYou.label}</kbd>}
          {needing > 0 && <span class={styles.count}>{needing}</span>}
        </Link>
        <Link icon={Inbox} label="Inbox" {...pageLink("inbox")}>
          {inboxCount.value > 0 && <span class={styles.count}>{inboxCount.value}</span>}
        </Link>
      </div>
      <div class={styles.groups}>
        {runsProblem.value && (
          <button class={styles.none} title={runsProblem.value.message} onClick={loadRuns}>
            Could not list the runs. Try again
          </button>
        )}
        {groups.map((group) => (
          <ProjectGroup key={group.root} {...group} />
        ))}
        {groups.length === 0 && <p class={styles.none}>Your sessions will be listed here, by project.</p>}
      </div>
      <div class={styles.links}>
        <Link icon={Archive} label="Archive" {...pageLink("archive")} />
        <Link icon={ChartColumn} label="Usage" {...pageLink("usage")} />
        <Link icon={Settings} label="Settings" {...pageLink("settings")} />
      </div>
      <Resizer label="Sidebar width" size={sidebarWidth} edge="right" />
    </nav>
  );
}

interface LinkProps {
  icon: LucideIcon;
  label: string;
  current?: boolean;
  disabled?: boolean;
  children?: ComponentChildren;
  onClick(): unknown;
}

function Link({ icon: Icon, label, current, children, ...rest }: LinkProps) {
  return (
    <button class={styles.link} aria-current={current && "page"} {...rest}>
      <Icon />
      <span class="truncate grow">{label}</span>
      {children}
    </button>
  );
}
