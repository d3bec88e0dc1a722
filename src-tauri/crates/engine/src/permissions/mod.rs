//! Decides which of an agent's requests need the user. One policy serves every agent.

mod commands;
mod edits;

use coppice_api::approvals::ApprovalRequest;
use coppice_api::projects::AllowRule;
use coppice_api::sessions::PermissionMode;

pub(crate) use edits::Bounds;

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    Allow,
    Deny,
    Ask,
}

pub(crate) fn judge(request: &ApprovalRequest, mode: PermissionMode, rules: &[AllowRule], bounds: &Bounds) -> Verdict {
    let allowed = match (request, mode) {
        (ApprovalRequest::Questions { .. } | ApprovalRequest::Plan { .. }, _) => false,
        (_, PermissionMode::Full) => true,
        (ApprovalRequest::Edit { .. }, PermissionMode::Plan) => return Verdict::Deny,
        // A rule may name a command that writes.
        (_, PermissionMode::Plan) => false,
        (ApprovalRequest::Edit { paths, .. }, mode) => {
            mode == PermissionMode::Edit && !paths.is_empty() && paths.iter().all(|path| bounds.is_free_to_edit(path))
        }
        (ApprovalRequest::Command { command, .. }, _) => commands::is_allowed(command, rules),
        (ApprovalRequest::Tool { name, .. }, _) => rules.contains(&AllowRule::Tool { name: name.clone() }),
    };
    if allowed { Verdict::Allow } else { Verdict::Ask }
}

/// What "Always" would add to the project.
pub(crate) fn rule_for(request: &ApprovalRequest) -> Option<AllowRule> {
    match request {
        ApprovalRequest::Command { command, .. } => exact_rule(command),
        ApprovalRequest::Tool { name, .. } if !name.is_empty() => Some(AllowRule::Tool { name: name.clone() }),
        _ => None,
    }
}

/// A command that ends like a wildcard has none, since its rule would allow more than itself.
pub(crate) fn exact_rule(command: &str) -> Option<AllowRule> {
    let command = command.trim();
    (!command.is_empty() && !command.ends_with(commands::ANY_ARGUMENTS))
        .then(|| AllowRule::Command { command: command.to_owned() })
}
