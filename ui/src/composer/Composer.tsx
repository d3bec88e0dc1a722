import { ArrowUp, Square } from "lucide-preact";
import { agentName, agents } from "../agents/agents";
import { ModelPicker, ModePicker } from "../agents/Pickers";
import type { Session, SessionsUpdate } from "../api/generated";
import type { Chat } from "../chat/chats";
import { IconButton } from "../components/Button";
import { draftOf, isBlank } from "../drafts/drafts";
import { formOf } from "../loops/form";
import { isAtWork, liveLoopOf, workerOf } from "../loops/loops";
import { LoopFields, LoopToggle } from "../loops/LoopToggle";
import { interrupt, updateSession } from "../session/actions";
import { isBusy } from "../session/attention";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { focusPrompt, PromptBox } from "./PromptBox";
import { loopDraft, sendDraft } from "./send";
import { UsageMeter } from "./UsageMeter";

export const Stop = () => <Square fill="currentColor" viewBox="-5 -5 34 34" />;

export function Composer({ session, chat }: { session: Session; chat: Chat }) {
  const { key, agentId } = session;
  const options = chat.options.value;
  const worker = workerOf(session);
  const busy = isBusy(worker);
  const stoppable = isAtWork(session);
  const mayLoop = !liveLoopOf(key);
  const asLoop = mayLoop && formOf(key).on;
  const steerable = busy && Boolean(options?.canSteer);
  const models = options?.models.length
    ? options.models
    : (agents.value?.find(({ id }) => id === agentId)?.models ?? []);
  useShortcuts(stoppable ? [[KEYS.escape, () => interrupt(key)]] : []);

  function send(steer: boolean) {
    chat.following.value = true;
    void (asLoop ? loopDraft(session) : sendDraft(key, worker.key, { steer }));
    focusPrompt();
  }

  function change(setting: Omit<SessionsUpdate, "key">) {
    void updateSession({ key, ...setting });
    focusPrompt();
  }

  const whileBusy = steerable ? `Queue a message, or steer with ${KEYS.confirm.label}…` : "Queue a message…";
  return (
    <PromptBox
      draftId={key}
      label="Message"
      placeholder={asLoop ? "Describe a task to loop on…" : busy ? whileBusy : `Message ${agentName(agentId)}…`}
      rows={1}
      cwd={worker.spawnedCwd}
      commands={options?.commands}
      takesImages={worker.status === "starting" || options?.takesImages}
      footer={asLoop && <LoopFields box={key} project={session.projectRoot} onSubmit={() => send(false)} />}
      onSubmit={(event) => send(steerable && KEYS.confirm.matches(event))}
    >
      <ModelPicker
        models={models}
        model={session.model ?? options?.defaultModel}
        onChoose={(model) => change({ model })}
      />
      <ModePicker mode={session.permissionMode} onChoose={(permissionMode) => change({ permissionMode })} />
      <span class="grow" />
      <UsageMeter usage={worker.usage} />
      <div class="row">
        {mayLoop && <LoopToggle box={key} />}
        {stoppable && (
          <IconButton look="plain" icon={Stop} label="Interrupt" keys="Esc" onClick={() => interrupt(key)} />
        )}
        <IconButton
          look="primary"
          icon={ArrowUp}
          label={asLoop ? "Start the loop" : busy ? "Queue" : "Send"}
          keys="Enter"
          disabled={isBlank(draftOf(key))}
          onClick={() => send(false)}
        />
      </div>
    </PromptBox>
  );
}
