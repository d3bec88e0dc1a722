//! Shows an agent's request, and turns what a person types into its answer.

use coppice_api::approvals::{Approval, ApprovalRequest, ApprovalsAnswer, ApprovalsList, Decision, Question};
use coppice_api::{ApiError, ApiResult, Code};

use crate::Cli;
use crate::args::Answer;
use crate::names::{Among, short};
use crate::output::indented;
use crate::transcript::diffs;

pub fn describe(request: &ApprovalRequest) -> String {
    match request {
        ApprovalRequest::Command { command, reason } => {
            let reason = reason.as_deref().map(|reason| indented(reason, "  # ")).unwrap_or_default();
            format!("The agent wants to run:\n{reason}{}", indented(command, "  "))
        }
        ApprovalRequest::Edit { paths, diffs: changes } => {
            let paths: String = paths.iter().map(|path| format!("  {}\n", path.display())).collect();
            format!("The agent wants to edit:\n{paths}{}", indented(&diffs(changes), "    "))
        }
        ApprovalRequest::Tool { name, detail } => format!("The agent wants to use {name}:\n{}", indented(detail, "  ")),
        ApprovalRequest::Plan { plan } => format!("The agent wants to carry out this plan:\n{}", indented(plan, "  ")),
        ApprovalRequest::Questions { questions } => questions.iter().map(question).collect(),
    }
}

fn question(Question { text, options, .. }: &Question) -> String {
    let options = (1..).zip(options).map(|(number, option)| match &option.description {
        Some(description) => format!("  {number}. {}: {description}\n", option.label),
        None => format!("  {number}. {}\n", option.label),
    });
    format!("The agent asks: {text}\n{}", options.collect::<String>())
}

/// Option numbers become their labels, and anything else stays as it was typed.
fn reply(question: &Question, typed: &str) -> Vec<String> {
    let label = |word: &str| Some(question.options.get(word.parse::<usize>().ok()?.checked_sub(1)?)?.label.clone());
    let labels: Option<Vec<_>> = typed.split([',', ' ']).filter(|word| !word.is_empty()).map(label).collect();
    labels.filter(|labels| labels.len() == 1 || question.multiple).unwrap_or_else(|| vec![typed.to_owned()])
}

fn questions_of(approval: &Approval) -> &[Question] {
    if let ApprovalRequest::Questions { questions } = &approval.request { questions } else { &[] }
}

/// One approval being put to the person at the terminal.
pub struct Dialogue {
    pub approval: Approval,
    replies: Vec<Vec<String>>,
}

impl Dialogue {
    pub fn new(approval: Approval) -> Self {
        Self { approval, replies: Vec::new() }
    }

    pub fn prompt(&self) -> String {
        match questions_of(&self.approval).get(self.replies.len()) {
            Some(Question { text, multiple, .. }) => {
                format!("{text} [{}, or your own words] ", if *multiple { "numbers" } else { "a number" })
            }
            None if self.approval.rule.is_some() => "Allow? [y]es, [a]lways in this project, [n]o: ".to_owned(),
            None => "Allow? [y]es, [n]o: ".to_owned(),
        }
    }

    /// Gives the answer once it is whole.
    pub fn hear(&mut self, typed: &str) -> Option<ApprovalsAnswer> {
        let (typed, questions) = (typed.trim(), questions_of(&self.approval));
        let decision = match (questions.get(self.replies.len()), typed.to_lowercase().as_str()) {
            (_, "") => return None,
            (Some(question), _) => {
                self.replies.push(reply(question, typed));
                (self.replies.len() == questions.len()).then_some(Decision::Allow)?
            }
            (None, "y" | "yes") => Decision::Allow,
            (None, "a" | "always") => Decision::Always,
            (None, "n" | "no") => Decision::Deny,
            (None, _) => return None,
        };
        Some(ApprovalsAnswer { id: self.approval.id.clone(), decision, answers: Some(self.replies.clone()) })
    }
}

pub fn how_to_answer(approval: &Approval) -> String {
    let choices = match (&approval.request, &approval.rule) {
        (ApprovalRequest::Questions { .. }, _) => "allow REPLY…",
        (_, Some(_)) => "allow|always|deny",
        (_, None) => "allow|deny",
    };
    format!("Answer in the window, or with `coppice answer {} {choices}`.", approval.id)
}

pub fn describe_waiting(approval: &Approval) -> String {
    format!("Session {}\n{}{}\n", short(&approval.session_key), describe(&approval.request), how_to_answer(approval))
}

impl Cli {
    pub async fn list_approvals(&self) -> ApiResult<()> {
        self.format.show(&self.engine.call(ApprovalsList {}).await?, |list| {
            let shown = list.approvals.iter().map(describe_waiting);
            if list.approvals.is_empty() {
                "Nothing is waiting.".to_owned()
            } else {
                shown.collect::<Vec<_>>().join("\n")
            }
        });
        Ok(())
    }

    pub async fn answer(&self, Answer { approval: name, decision, replies }: Answer) -> ApiResult<()> {
        let mut waiting = self.engine.call(ApprovalsList {}).await?.approvals;
        let session = if name.starts_with("ask_") { None } else { Some(self.session(&name, Among::Live).await?.key) };
        waiting.retain(|approval| approval.id.as_str() == name || Some(&approval.session_key) == session.as_ref());
        let [approval] = waiting.as_slice() else {
            let (code, count) = if waiting.is_empty() {
                (Code::NotFound, "Nothing")
            } else {
                (Code::InvalidParams, "More than one request")
            };
            return Err(ApiError::new(code, format!("{count} is waiting for \"{name}\"."))
                .next_step("Find the id with `coppice approvals`."));
        };
        let answers = questions_of(approval).iter().zip(&replies).map(|(question, typed)| reply(question, typed));
        let answer = ApprovalsAnswer { id: approval.id.clone(), decision, answers: Some(answers.collect()) };
        let verb = if decision == Decision::Deny { "Denied" } else { "Allowed" };
        self.format.show(&self.engine.call(answer).await?, |_| format!("{}{verb}.", describe(&approval.request)));
        Ok(())
    }
}
