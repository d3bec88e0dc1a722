import { useState } from "preact/hooks";
import { AgentList } from "../agents/AgentList";
import { ModePicker } from "../agents/Pickers";
import { call } from "../api/client";
import type { Settings as EngineSettings, SettingsSet } from "../api/generated";
import { startAtLogin } from "../api/shell";
import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { choices, Menu } from "../components/Menu";
import { Page, Section } from "../components/Page";
import { Failed } from "../components/Placeholder";
import { Row, Rows } from "../components/Rows";
import { useLoad } from "../components/useLoad";
import { count } from "../format/format";
import { chooseTheme, theme, zoom, ZOOMS } from "../preferences/preferences";
import { ProjectSettings } from "../projects/ProjectSettings";
import { reportFailure } from "../toasts/toasts";
import { FileDialog } from "./FileDialog";
import styles from "./Settings.module.css";
import { ShortcutList } from "./ShortcutList";
import { useSettings } from "./useSettings";

const THEMES = { system: { label: "System" }, light: { label: "Light" }, dark: { label: "Dark" } };
const IDLE_SECONDS = [60, 300, 600, 1800, 3600];

const duration = (seconds: number) => (seconds % 60 ? count(seconds, "second") : count(seconds / 60, "minute"));

const percent = (factor: number) => `${Math.round(factor * 100)}%`;

function Switch({ label, on, onChange }: { label: string; on: boolean; onChange(on: boolean): unknown }) {
  return (
    <button class={styles.switch} role="switch" aria-label={label} aria-checked={on} onClick={() => onChange(!on)} />
  );
}

export function Settings() {
  const { value: settings, problem, reload } = useSettings();
  const atLogin = useLoad(() => startAtLogin(), []);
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
          <Row name="Zoom">
            <Menu
              label="Zoom"
              look="plain"
              value={percent(zoom.value)}
              items={ZOOMS.map((factor) => ({
                label: percent(factor),
                checked: factor === zoom.value,
                run: () => (zoom.value = factor),
              }))}
            />
          </Row>
          <Row name="Start at login" detail={atLogin.problem?.message ?? "Coppice then waits in the tray"}>
            <Switch
              label="Start at login"
              on={Boolean(atLogin.value)}
              onChange={(on) => startAtLogin(on).then(atLogin.reload, reportFailure("Could not change it"))}
            />
          </Row>
          {settings && <Defaults settings={settings} save={save} reload={reload} />}
        </Rows>
      </Section>
      <AgentList />
      <ProjectSettings />
      <ShortcutList />
    </Page>
  );
}

function Defaults({
  settings,
  save,
  reload,
}: {
  settings: EngineSettings;
  save(change: SettingsSet): unknown;
  reload(): void;
}) {
  const [fileText, setFileText] = useState<string>();
  // Read again, since a field that this click leaves is saved first, and another editor may have the file.
  const editFile = () =>
    call("settings.get", {}).then(({ text }) => setFileText(text), reportFailure("Could not read the settings"));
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
        <Switch
          label="Desktop notifications"
          on={settings.notifications}
          onChange={(notifications) => save({ notifications })}
        />
      </Row>
      <Row name="Editor" detail="The command that opens a file or folder">
        <input
          class={styles.field}
          aria-label="Editor"
          placeholder="Found by itself"
          spellcheck={false}
          defaultValue={settings.editor}
          onChange={(event) => save({ editor: event.currentTarget.value })}
        />
      </Row>
      <Row
        name="Settings file"
        detail={
          <>
            Agents, roles and limits are in <code>{settings.path}</code>
          </>
        }
      >
        <Button onClick={editFile}>Edit…</Button>
        {fileText !== undefined && <FileDialog text={fileText} onClose={() => (setFileText(undefined), reload())} />}
      </Row>
    </>
  );
}
