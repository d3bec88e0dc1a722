import { Bot, Play } from "lucide-preact";
import type { InputHTMLAttributes } from "preact";
import { useRef, useState } from "preact/hooks";
import { agentName, agents } from "../agents/agents";
import { ModelPicker, ModePicker } from "../agents/Pickers";
import { call } from "../api/client";
import type { Run } from "../api/generated";
import { Button } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { Menu } from "../components/Menu";
import { Row, Rows } from "../components/Rows";
import { useAction } from "../components/useAction";
import { useLoad } from "../components/useLoad";
import { count } from "../format/format";
import { resolve, type Picks } from "../newSession/choices";
import { isBusy } from "../session/attention";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { projects, sessions } from "../state/store";
import { agentChoices } from "./agentChoices";
import styles from "./Run.module.css";
import { taskTotal } from "./standing";

/** Hands a run to the scheduler, or changes its schedule. A number that is left empty takes the engine's default. */
export function StartDialog({ run, unsaved, onClose }: { run: Run; unsaved: boolean; onClose(): void }) {
  const { schedule } = run;
  const coordinator = sessions.value.get(run.coordinator);
  const [picks, setPicks] = useState<Picks>({
    cwd: run.projectRoot,
    agentId: schedule?.agent ?? coordinator?.agentId,
    model: schedule ? (schedule.model ?? null) : coordinator?.model,
    mode: schedule?.permissionMode,
  });
  const settings = useLoad(() => call("settings.get", {}), []).value;
  const { agentId, model } = resolve(picks, { projects: projects.value, agents: agents.value });
  // Unattended workers never inherit the wider permissions of the project's last chat.
  const mode = picks.mode ?? settings?.permissionMode;
  const form = useRef<HTMLFormElement>(null);

  const start = useAction(async () => {
    if (!agentId || !form.current!.reportValidity()) return;
    const fields = new FormData(form.current!);
    const number = (name: string) => (fields.get(name) ? Number(fields.get(name)) : undefined);
    await call("orchestration.runStart", {
      run: run.id,
      agent: agentId,
      model,
      permissionMode: mode,
      maxParallel: number("maxParallel"),
      maxMinutes: number("maxMinutes"),
      maxTokens: number("maxTokens"),
    });
    onClose();
  });
  useShortcuts([[KEYS.confirm, start.run]], { inDialog: true });

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        look="primary"
        icon={schedule ? undefined : Play}
        title={KEYS.confirm.label}
        disabled={start.running || !agentId}
        onClick={start.run}
      >
        {schedule
          ? run.pause
            ? "Save and resume"
            : "Save"
          : `Start ${count(taskTotal(run) - run.counts.completed, "task")}`}
      </Button>
    </>
  );
  return (
    <Dialog title={schedule ? "Change the schedule" : `Start “${run.title}”`} footer={footer} onClose={onClose}>
      {!schedule && coordinator && isBusy(coordinator) && (
        <Callout variant="warning" title="The coordinator is still planning">
          <p>Tasks that it adds from now on start without your review.</p>
        </Callout>
      )}
      {unsaved && <Callout variant="warning" title="A task has changes that are not saved, and will not be used" />}
      <form ref={form} onSubmit={(event) => event.preventDefault()}>
        <Rows>
          <Row name="Agent" detail="For the tasks that name none">
            <ModelPicker
              models={agents.value?.find(({ id }) => id === agentId)?.models ?? []}
              model={model}
              onChoose={(chosen) => setPicks({ ...picks, model: chosen })}
              onClear={() => setPicks({ ...picks, model: null })}
            />
            <Menu
              label="Agent"
              look="plain"
              icon={Bot}
              value={agentId ? agentName(agentId) : "No agent"}
              items={agentChoices((chosen) => setPicks({ ...picks, agentId: chosen, model: undefined }), agentId ?? "")}
            />
          </Row>
          <Row name="Permissions" detail="What a worker asks for waits in the Inbox">
            {mode && (
              <ModePicker look="plain" mode={mode} onChoose={(chosen) => setPicks({ ...picks, mode: chosen })} />
            )}
          </Row>
          <NumberRow label="Workers at once" name="maxParallel" placeholder="4" initial={schedule?.maxParallel} />
          <NumberRow
            label="Time budget"
            detail="The run pauses after this many minutes"
            name="maxMinutes"
            placeholder="480"
            min={0}
            step="any"
            initial={schedule?.maxMinutes}
          />
          <NumberRow
            label="Token budget"
            detail="The run pauses once its workers have used this many"
            name="maxTokens"
            placeholder="No limit"
            initial={schedule?.maxTokens}
          />
        </Rows>
      </form>
      {start.problem && <ProblemCallout title="Could not start the run" problem={start.problem} />}
    </Dialog>
  );
}

interface NumberProps extends Pick<InputHTMLAttributes<HTMLInputElement>, "name" | "placeholder" | "min" | "step"> {
  label: string;
  detail?: string;
  initial?: number;
}

function NumberRow({ label, detail, initial, ...field }: NumberProps) {
  return (
    <Row name={label} detail={detail}>
      <input class={styles.field} type="number" aria-label={label} min={1} defaultValue={initial} {...field} />
    </Row>
  );
}
