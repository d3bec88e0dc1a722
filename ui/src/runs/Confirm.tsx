import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { useAction } from "../components/useAction";

interface Props {
  title: string;
  verb: string;
  children: string;
  act(): Promise<unknown>;
  onClose(): void;
}

/** Asks first, for what cannot be undone. */
export function Confirm({ title, verb, children, act, onClose }: Props) {
  const action = useAction(() => act().then(onClose));
  const footer = (
    <>
      <Button onClick={onClose}>Go back</Button>
      <Button look="danger" disabled={action.running} onClick={action.run}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} footer={footer} onClose={onClose}>
      <p>{children}</p>
      {action.problem && <ProblemCallout problem={action.problem} />}
    </Dialog>
  );
}
