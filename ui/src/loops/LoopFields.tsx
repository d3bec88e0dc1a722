import { ChevronDown, ChevronUp, ScanSearch } from "lucide-preact";
import { useState } from "preact/hooks";
import { agentName } from "../agents/agents";
import type { LoopStrategy } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { VariantIcon } from "../components/Callout";
import { choices, Menu } from "../components/Menu";
import { useProjectDetails } from "../projects/useProjectDetails";
import { agentChoices } from "../runs/agentChoices";
import { isComposing } from "../shortcuts/keys";
import { askForTrust } from "../state/view";
import { editForm, formOf, NEW_SESSION_BOX, toOptions, type Form } from "./form";
import styles from "./LoopFields.module.css";
import { forecast } from "./wording";

const STRATEGIES: Record<LoopStrategy, { label: string; detail: string }> = {
  continue: { label: "One conversation", detail: "Each iteration remembers the earlier ones" },
  reset: { label: "Fresh each time", detail: "Each iteration gets the task and an account of progress" },
};

interface Props {
  box: string;
  /** The folder whose check is the default. */
  project?: string;
  onSubmit(): unknown;
}

export function LoopFields({ box, project, onSubmit }: Props) {
  const form = formOf(box);
  const { verifier, strategy = "continue" } = form;
  const [more, setMore] = useState(Boolean(form.strategy || form.minutes || form.tokens || form.promise));
  const details = useProjectDetails(project);
  const projectCheck = details.value?.commands.check;
  const change = (to: Form) => editForm(box, to);

  const field = (name: "check" | "iterations" | "minutes" | "tokens" | "promise") => ({
    name,
    value: form[name] ?? "",
    spellcheck: false,
    autocomplete: "off",
    onInput: (event: Event) => change({ [name]: (event.currentTarget as HTMLInputElement).value }),
    onKeyDown: (event: KeyboardEvent) => event.key === "Enter" && !isComposing(event) && onSubmit(),
  });
  const verifiers = [
    { label: "No verifier", checked: !verifier, run: () => change({ verifier: undefined }) },
    ...agentChoices((id) => change({ verifier: id }), verifier ?? ""),
  ];

  const options = toOptions(form);
  const { variant, text, needsTrust } = forecast(options, details, verifier && agentName(verifier));
  return (
    <div class={styles.fields} role="group" aria-label="Loop options">
      <div>
        <label class="grow">
          Check
          <input
            {...field("check")}
            {...(form.noCheck && { value: "", disabled: true })}
            placeholder={form.noCheck ? "None" : (projectCheck ?? "A command that must pass")}
          />
        </label>
        {(projectCheck || form.noCheck) && (
          <label title="Run no check, not even the project's">
            <input type="checkbox" checked={form.noCheck} onChange={() => change({ noCheck: !form.noCheck })} />
            Skip
          </label>
        )}
        <Menu
          label="Verifier"
          icon={ScanSearch}
          value={verifier ? agentName(verifier) : "No verifier"}
          items={verifiers}
        />
        <label>
          Iterations
          <input {...field("iterations")} inputMode="numeric" placeholder={verifier ? "500" : "100"} />
        </label>
        <IconButton
          icon={more ? ChevronUp : ChevronDown}
          label="More loop options"
          aria-expanded={more}
          onClick={() => setMore(!more)}
        />
      </div>
      {more && (
        <div class={styles.more}>
          <label>
            Minutes
            <input {...field("minutes")} inputMode="decimal" placeholder="480" />
          </label>
          <label>
            Tokens
            <input {...field("tokens")} inputMode="numeric" placeholder="No limit" />
          </label>
          <label title="The word with which the agent claims to be done">
            Promise
            <input {...field("promise")} placeholder="DONE" />
          </label>
          <Menu
            label="Strategy"
            value={STRATEGIES[strategy].label}
            items={choices(STRATEGIES, strategy, (chosen) => change({ strategy: chosen }))}
          />
        </div>
      )}
      <p data-tone={variant} role={variant === "error" ? "alert" : "status"}>
        <VariantIcon variant={variant} />
        <span class="grow">{text}</span>
        {/* The new-session box has this button just below. */}
        {needsTrust && project && box !== NEW_SESSION_BOX && (
          <Button small onClick={() => askForTrust(project)}>
            Review and trust
          </Button>
        )}
      </p>
    </div>
  );
}
