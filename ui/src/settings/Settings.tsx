import { AgentList } from "../agents/AgentList";
import { ModePicker } from "../agents/Pickers";
import { call } from "../api/client";
import type { Settings as EngineSettings, SettingsSet } from "../api/generated";
import { ProblemCallout } from "../components/Callout";
import { choices, Menu } from "../components/Menu";
import { Page, Section } from "../components/Page";
import { Failed } from "../components/Placeholder";
import { Row, Rows } from "../components/Rows";
import { count } from "../format/format";
import { chooseTheme, theme } from "../preferences/preferences";
import { ProjectSettings } from "../projects/ProjectSettings";
import { reportFailure } from "../toasts/toasts";
import styles from "./Settings.module.css";
import { ShortcutList } from "./ShortcutList";
import { useSettings } from "./useSettings";

const THEMES = { system: { label: "System" }, light: { label: "Light" }, dark: { label: "Dark" } };
const IDLE_SECONDS = [60, 300, 600, 1800, 3600];

const duration = (seconds: number) => (seconds % 60 ? count(seconds, "second") : count(seconds / 60, "minute"));

export function Settings() {
  const { value: settings, problem, reload } = useSettings();
  const save = (change: SettingsSet) =>
    call("settings.set", change).then(reload, reportFailure("Could not save the setting"));
  return (
    <Page title="Settings">
      {problem && <Failed title="Could not read the settings" problem={problem} retry={reload} />}
      {settings?.problem && <ProblemCallout title="The settings file has a mistake" problem={settings.problem} />}
      <Section title="General">
        <Rows>
          <Row name="Theme">
            <Menu
              label="Theme"
              look="plain"
              value={THEMES[theme.value].label}
              items={choices(THEMES, theme.value, chooseTheme)}
            />
          </Row>
          {settings && <Defaults settings={settings} save={save} />}
        </Rows>
      </Section>
      <AgentList />
      <ProjectSettings />
      <ShortcutList />
    </Page>
  );
}

function Defaults({ settings, save }: { settings: EngineSettings; save(change: SettingsSet): unknown }) {
  const idleItems = IDLE_SECONDS.map((idleSeconds) => ({
    label: duration(idleSeconds),
    checked: idleSeconds === settings.idleSeconds,
    run: () => save({ idleSeconds }),
  }));
  return (
    <>
      <Row name="Permissions" detail="For a project’s first session. Later ones start as the last one did">
        <ModePicker
          look="plain"
          mode={settings.permissionMode}
          onChoose={(permissionMode) => save({ permissionMode })}
        />
      </Row>
      <Row name="Stop an idle agent after" detail="This frees its memory, and your next message resumes it">
        <Menu label="Stop an idle agent after" look="plain" value={duration(settings.idleSeconds)} items={idleItems} />
      </Row>
      <Row name="Desktop notifications" detail="When a turn ends or an agent needs an answer">
        <button
          class={styles.switch}
          role="switch"
          aria-label="Desktop notifications"
          aria-checked={settings.notifications}
          onClick={() => save({ notifications: !settings.notifications })}
        />
      </Row>
      <Row
        name="Settings file"
        detail={
          <>
            Add your own agents in <code>{settings.path}</code>
          </>
        }
      />
    </>
  );
}
