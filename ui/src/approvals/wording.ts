import type { AllowRule, ApprovalRequest } from "../api/generated";
import { count, relativeTo } from "../format/format";

export function subjectOf(request: ApprovalRequest, cwd: string): string {
  switch (request.type) {
    case "command":
      return request.command;
    case "edit":
      return request.paths.length === 1 ? relativeTo(cwd, request.paths[0]!) : count(request.paths.length, "file");
    case "tool":
      return request.name;
    case "plan":
      return "the plan";
    case "questions":
      return request.questions[0]?.text ?? "";
  }
}

export function headlineOf(request: ApprovalRequest, agent: string, cwd: string): string {
  switch (request.type) {
    case "command":
      return `${agent} wants to run a command`;
    case "edit":
      return `${agent} wants to edit ${subjectOf(request, cwd)}`;
    case "tool":
      return `${agent} wants to use ${request.name}`;
    case "plan":
      return "Go ahead with this plan?";
    case "questions":
      return `${agent} has ${request.questions.length === 1 ? "a question" : `${request.questions.length} questions`}`;
  }
}

export const ruleSubject = (rule: AllowRule) => (rule.type === "command" ? rule.command : rule.name);
