//! The agent's requests: settled by the policy where it can, and by the user where it cannot.

use coppice_agents::{Agent, Answer, Command};
use coppice_api::approvals::{Approval, ApprovalOutcome, ApprovalRequest, Decision};
use coppice_api::sessions::PermissionMode;
use coppice_api::{ApiError, ApiResult, ApprovalId, Code};
use tokio::sync::oneshot;

use super::Host;
use crate::approvals::not_waiting;
use crate::permissions::{Bounds, Verdict, exact_rule, judge, rule_for};
use crate::sessions::settle::call_attention;

/// Who waits for the answer.
pub(super) enum Asker {
    /// By its own id for the request.
    Agent(String),
    /// A call in which the agent has handed Coppice a command.
    Call(oneshot::Sender<bool>),
}

impl Asker {
    fn tell(self, agent: &Agent, answer: Answer) {
        match self {
            Self::Agent(request) => agent.send(Command::Answer { request, answer }),
            Self::Call(allowed) => drop(allowed.send(answer == Answer::Allow)),
        }
    }
}

fn summary(request: &ApprovalRequest) -> String {
    match request {
        ApprovalRequest::Command { command, .. } => format!("Wants to run: {command}"),
        ApprovalRequest::Edit { .. } => "Wants to edit files.".to_owned(),
        ApprovalRequest::Tool { name, .. } => format!("Wants to use {name}."),
        ApprovalRequest::Plan { .. } => "Has a plan for you to approve.".to_owned(),
        ApprovalRequest::Questions { questions } => {
            questions.first().map_or_else(|| "Has a question.".to_owned(), |question| question.text.clone())
        }
    }
}

fn to_answer(request: &ApprovalRequest, decision: Decision, replies: Option<Vec<Vec<String>>>) -> ApiResult<Answer> {
    match (request, decision) {
        (_, Decision::Deny) => Ok(Answer::Deny),
        (ApprovalRequest::Questions { questions }, _) => {
            replies.filter(|replies| replies.len() == questions.len()).map(Answer::Replies).ok_or_else(|| {
                ApiError::new(
                    Code::InvalidParams,
                    format!("This needs {} answers, one for each question.", questions.len()),
                )
                .next_step("Give `answers` as a list of lists of labels or free text, or deny to skip the questions.")
            })
        }
        _ => Ok(Answer::Allow),
    }
}

impl Host {
    /// Judges a command as if the agent had asked to run it. The receiver closes if the request is withdrawn.
    pub async fn ask_to_run(&mut self, command: String, reason: String) -> ApiResult<oneshot::Receiver<bool>> {
        let (allowed, decision) = oneshot::channel();
        self.on_asked(Asker::Call(allowed), ApprovalRequest::Command { command, reason: Some(reason) }).await?;
        Ok(decision)
    }

    pub(super) async fn on_asked(&mut self, asker: Asker, what: ApprovalRequest) -> ApiResult<()> {
        self.on_output().await?;
        let session = self.stored().await?.session;
        let key = self.key.clone();
        let own_loop = self.engine.store.read(move |db| Ok(db.loop_of(&key)?)).await?.map(|stored| stored.record);
        // A verifier gets nothing that reaches beyond its copy, and nobody is there to ask.
        let verifies = session.loop_id.is_some() && own_loop.as_ref().is_none_or(|own| *own.worker() != self.key);
        let mut rules = self.engine.allow_rules(&session.project_root).await?;
        rules.extend(own_loop.and_then(|own| exact_rule(&own.check?)));
        rules.retain(|_| !verifies);
        let notify = self.turn.as_ref().is_none_or(|turn| turn.record.notify) && self.engine.wants_notifications();
        let Some(process) = &mut self.process else { return Ok(()) };
        let bounds = Bounds {
            cwd: process.place.cwd.clone(),
            checkout: process.place.checkout.clone(),
            data_directory: self.engine.home.clone(),
        };
        let aborted = self.turn.as_ref().is_some_and(|turn| turn.aborted);
        let verdict = if aborted { Verdict::Deny } else { judge(&what, session.permission_mode, &rules, &bounds) };
        if verdict != Verdict::Ask || verifies {
            let answer = if verdict == Verdict::Allow { Answer::Allow } else { Answer::Deny };
            asker.tell(&process.agent, answer);
            return Ok(());
        }
        let approval = Approval {
            id: ApprovalId::fresh(),
            session_key: session.key,
            run_id: self.transcript.run_id(),
            rule: rule_for(&what),
            request: what,
            outcome: None,
            answers: None,
        };
        process.asks.insert(approval.id.clone(), asker);
        let asked = self.engine.store.write_unsynced(move |tx| {
            let (key, summary) = (approval.session_key.clone(), summary(&approval.request));
            tx.add_approval(approval)?;
            tx.update_session(&key, |_| {})?;
            if notify { call_attention(tx, &key, &summary) } else { Ok(()) }
        });
        asked.await
    }

    pub(super) async fn on_ask_withdrawn(&mut self, request: &str) -> ApiResult<()> {
        let withdrawn = self.process.as_mut().and_then(|process| {
            process.asks.extract_if(|_, own| matches!(own, Asker::Agent(own) if own == request)).next()
        });
        let Some((id, _)) = withdrawn else { return Ok(()) };
        let key = self.key.clone();
        let settled = self.engine.store.write_unsynced(move |tx| {
            tx.settle_approvals(&key, Some(&id), ApprovalOutcome::Withdrawn, None)?;
            tx.update_session(&key, |_| {})?;
            Ok(())
        });
        settled.await
    }

    pub async fn answer(
        &mut self,
        approval: Approval,
        decision: Decision,
        replies: Option<Vec<Vec<String>>>,
    ) -> ApiResult<()> {
        let Approval { id, session_key: key, request: what, rule, .. } = approval;
        let process =
            self.process.as_mut().filter(|process| process.asks.contains_key(&id)).ok_or_else(|| not_waiting(&id))?;
        let answer = to_answer(&what, decision, replies)?;
        let rule = rule.filter(|_| decision == Decision::Always);
        let (outcome, replies) = match &answer {
            Answer::Deny => (ApprovalOutcome::Denied, None),
            Answer::Replies(replies) => (ApprovalOutcome::Allowed, Some(replies.clone())),
            Answer::Allow if rule.is_some() => (ApprovalOutcome::Always, None),
            Answer::Allow => (ApprovalOutcome::Allowed, None),
        };
        let leaves_plan_mode = matches!(what, ApprovalRequest::Plan { .. }) && answer == Answer::Allow;
        let answered = id.clone();
        let settled = self.engine.store.write(move |tx| {
            tx.settle_approvals(&key, Some(&answered), outcome, replies)?;
            let session = tx.update_session(&key, |stored| {
                if leaves_plan_mode && stored.session.permission_mode == PermissionMode::Plan {
                    stored.session.permission_mode = PermissionMode::Edit;
                }
            })?;
            if let Some(rule) = &rule {
                tx.add_allow_rule(&session.project_root, rule)?;
            }
            Ok(session)
        });
        let session = settled.await?;
        // The mode goes first, since an agent may start on a plan as soon as it is allowed.
        process.follow(&session);
        if let Some(asker) = process.asks.remove(&id) {
            asker.tell(&process.agent, answer);
        }
        Ok(())
    }
}
