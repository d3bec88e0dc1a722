import type { Event } from "../api/generated";

/** Whether the event can add to the inbox, or change something that it lists. */
export function mayChange({ event, data }: Event, isListed: (id: string) => boolean): boolean {
  switch (event) {
    case "gate.changed":
    case "run.forgotten":
    case "task.removed":
      return true;
    // A question to a session falls to the user while that session is not at work.
    case "turn.started":
    case "turn.ended":
    case "approval.asked":
    case "approval.settled":
      return true;
    case "run.changed":
      return data.run.status === "cancelled";
    case "mail.changed":
      return data.mail.kind === "question";
    case "dispatch.changed":
      return data.dispatch.state === "stalled" || isListed(data.dispatch.id);
    case "task.changed":
      return data.task.status === "failed" || isListed(data.task.id);
    default:
      return false;
  }
}
