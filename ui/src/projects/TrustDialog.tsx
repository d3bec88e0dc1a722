import { call } from "../api/client";
import type { ProjectDetails } from "../api/generated";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { Output } from "../components/Output";
import { Section } from "../components/Page";
import { Failed, Loading } from "../components/Placeholder";
import { Row, Rows } from "../components/Rows";
import { useAction } from "../components/useAction";
import { useLoad } from "../components/useLoad";
import { folderName, relativeTo } from "../format/format";
import { refreshProjectDetails } from "./useProjectDetails";

const WHEN: Record<string, string> = {
  setup: "Runs in each new worktree",
  check: "Runs before each merge, and in loops",
  teardown: "Runs before a worktree is archived",
};

export function TrustDialog({ cwd, onClose }: { cwd: string; onClose(): void }) {
  const { value: details, problem, reload } = useLoad(() => call("projects.inspect", { cwd }), [cwd]);

  const trust = useAction(async () => {
    const allows = ({ commands, agentFiles }: ProjectDetails) => JSON.stringify([commands, agentFiles]);
    if (allows(await call("projects.inspect", { cwd })) !== allows(details!)) {
      reload();
      throw new Error("The project changed while this was open. Review it again.");
    }
    await call("projects.trust", { cwd });
    refreshProjectDetails();
    onClose();
  });

  const footer = (
    <>
      <Button onClick={onClose}>{details?.trusted ? "Close" : "Not now"}</Button>
      {!details?.trusted && (
        <Button look="primary" disabled={!details || trust.running} onClick={trust.run}>
          Trust this project
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={`Trust ${details?.name ?? folderName(cwd)}?`} footer={footer} onClose={onClose}>
      {trust.problem && <Failed title="Could not trust the project" problem={trust.problem} retry={trust.run} />}
      {problem && <Failed title="Could not read the project" problem={problem} retry={reload} />}
      {details ? <Allowances details={details} cwd={cwd} /> : !problem && <Loading>Reading the project…</Loading>}
    </Dialog>
  );
}

function Allowances({ details, cwd }: { details: ProjectDetails; cwd: string }) {
  const commands = Object.entries(details.commands);
  if (commands.length + details.agentFiles.length === 0)
    return <p>This project has no commands or agent settings of its own.</p>;
  return (
    <>
      {details.trusted ? (
        <Callout variant="success" title="You already trust all of this" />
      ) : (
        <p>
          These come from the repository and will run with your permissions. If any of them changes, Coppice asks again.
        </p>
      )}
      {commands.map(([name, command]) => (
        <Section key={name} title={name} actions={<span class="faint">{WHEN[name]}</span>}>
          <Output text={command} label={`The ${name} command`} verbatim />
        </Section>
      ))}
      {details.agentFiles.length > 0 && (
        <Section title="Agent settings, hooks and teams">
          <Rows>
            {details.agentFiles.map(({ path, trusted }) => (
              <Row key={path} name={<code>{relativeTo(cwd, path)}</code>}>
                <span class="faint">{trusted ? "Trusted" : "New or changed"}</span>
              </Row>
            ))}
          </Rows>
        </Section>
      )}
    </>
  );
}
