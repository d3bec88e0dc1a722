import { Folder, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { AllowRule, ProjectDetails } from "../api/generated";
import { ruleSubject } from "../approvals/wording";
import { Button, IconButton } from "../components/Button";
import { Menu } from "../components/Menu";
import { Section } from "../components/Page";
import { Failed, Loading } from "../components/Placeholder";
import { Row, Rows } from "../components/Rows";
import { projects, selectedSession } from "../state/store";
import { askForTrust } from "../state/view";
import { reportFailure, showToast } from "../toasts/toasts";
import styles from "./ProjectSettings.module.css";
import { asksForTrust, refreshProjectDetails, useProjectDetails } from "./useProjectDetails";

const change = (request: Promise<unknown>) =>
  request.then(refreshProjectDetails, reportFailure("Could not change the project"));

export function ProjectSettings() {
  const [chosen, choose] = useState(selectedSession.peek()?.projectRoot);
  const project = projects.value.find(({ root }) => root === chosen) ?? projects.value[0];
  const { value: details, problem, reload } = useProjectDetails(project?.root);
  const items = projects.value.map(({ root, name }) => ({
    label: name,
    detail: root,
    checked: root === project?.root,
    run: () => choose(root),
  }));
  return (
    <Section
      title="Trust and allow rules"
      actions={project && <Menu label="Project" icon={Folder} value={project.name} items={items} />}
    >
      {!project && <p class="faint">A project appears here once you have started a session in it.</p>}
      {problem && <Failed title="Could not read the project" problem={problem} retry={reload} />}
      {project &&
        !problem &&
        (details ? <Permissions cwd={project.root} details={details} /> : <Loading>Reading the project…</Loading>)}
    </Section>
  );
}

function Permissions({ cwd, details }: { cwd: string; details: ProjectDetails }) {
  const [command, setCommand] = useState("");

  async function add(event: SubmitEvent) {
    event.preventDefault();
    await change(
      call("projects.addRule", { cwd, rule: { type: "command", command: command.trim() } }).then(() => setCommand("")),
    );
  }

  function remove(rule: AllowRule) {
    const action = { label: "Undo", run: () => change(call("projects.addRule", { cwd, rule })) };
    const offerUndo = () =>
      showToast({ title: "Removed the rule", variant: "info", lines: [ruleSubject(rule)], action });
    void change(call("projects.removeRule", { cwd, rule }).then(offerUndo));
  }

  const untrusted = asksForTrust(details)
    ? "Its own commands and agent settings are off"
    : "It has no commands or agent settings of its own";
  return (
    <Rows>
      <Row
        name={details.trusted ? "Trusted" : "Not trusted"}
        detail={details.trusted ? "Its own commands and agent settings run, as they now stand" : untrusted}
      >
        {(details.trusted || asksForTrust(details)) && <Button onClick={() => askForTrust(cwd)}>Review…</Button>}
        {details.trusted && <Button onClick={() => change(call("projects.untrust", { cwd }))}>Withdraw trust</Button>}
      </Row>
      {details.rules.map((rule) => (
        <Row
          name={<code>{ruleSubject(rule)}</code>}
          detail={rule.type === "command" ? "Runs without asking" : "This tool is used without asking"}
        >
          <IconButton icon={X} label={`Remove the rule for ${ruleSubject(rule)}`} onClick={() => remove(rule)} />
        </Row>
      ))}
      <Row
        name={
          <form class={`${styles.addRule} row`} onSubmit={add}>
            <input
              class="grow"
              aria-label="Command to allow"
              placeholder="Allow a command without asking, such as npm test"
              spellcheck={false}
              value={command}
              onInput={(event) => setCommand(event.currentTarget.value)}
            />
            <Button type="submit" disabled={!command.trim()}>
              Add rule
            </Button>
          </form>
        }
      />
    </Rows>
  );
}
