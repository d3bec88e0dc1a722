import type { ApprovalRequest } from "../api/generated";
import { Output } from "../components/Output";
import { Diff } from "../diff/Diff";
import { relativeTo } from "../format/format";

/** Exactly what the agent asks to do. */
export function RequestDetail({ request, cwd }: { request: ApprovalRequest; cwd: string }) {
  switch (request.type) {
    case "command":
      return (
        <>
          {request.reason && <p class="faint">{request.reason}</p>}
          <Output text={request.command} label="Command" verbatim />
        </>
      );
    case "edit": {
      const withoutDiff = request.paths.filter(
        (path) => !request.diffs.some((diff) => relativeTo(cwd, diff.path) === relativeTo(cwd, path)),
      );
      return (
        <>
          {request.diffs.map((diff) => (
            <Diff diff={diff} cwd={cwd} />
          ))}
          {withoutDiff.length > 0 && <Output text={withoutDiff.join("\n")} label="Files" verbatim />}
        </>
      );
    }
    case "tool":
      return request.detail ? <Output text={request.detail} label="Input" verbatim /> : null;
    default:
      return null;
  }
}
