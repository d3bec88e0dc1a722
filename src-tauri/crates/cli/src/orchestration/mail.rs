use coppice_api::engine::EngineSnapshot;
use coppice_api::orchestration::*;
use coppice_api::sessions::Session;
use coppice_api::{ApiResult, GateId, MailId, TaskId};

use super::tasks::describe_dispatch;
use super::{args, own_terminal};
use crate::Cli;
use crate::approvals::describe_waiting;
use crate::names::short;
use crate::output::indented;

fn describe_failed(Session { key, title, problem, unread, .. }: &Session) -> Option<String> {
    let cause = indented(&problem.as_ref().filter(|_| *unread)?.message, "  ");
    Some(format!("\"{title}\" failed:\n{cause}Carry on with `coppice continue {}`.\n", short(key)))
}

pub fn describe_mail(Mail { id, kind, from, text, open, .. }: &Mail) -> String {
    let how = if *open { format!("Answer with `coppice mail reply {id} TEXT`.\n") } else { String::new() };
    format!("A {kind} from {from}:\n{}{how}", indented(text, "  "))
}

pub fn describe_gate(Gate { id, question, options, .. }: &Gate) -> String {
    let options: String = options.iter().map(|option| indented(option, "  - ")).collect();
    format!("A decision:\n{}{options}Decide with `coppice gate resolve {id} TEXT`.\n", indented(question, "  "))
}

fn describe_failure(Task { id, title, result, .. }: &Task) -> String {
    let why = indented(result.as_deref().unwrap_or_default(), "  ");
    format!("\"{title}\" has failed.\n{why}Retry with `coppice task update {id} ready`.\n")
}

fn paragraphs(parts: impl Iterator<Item = String>, if_none: &str) -> String {
    Some(parts.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty()).unwrap_or_else(|| if_none.to_owned())
}

impl Cli {
    pub async fn mail(&self, command: args::Mail) -> ApiResult<()> {
        let (engine, from) = (&self.engine, own_terminal());
        let sent = match command {
            args::Mail::Send { to, text } => {
                engine.call(SendMail { to: self.handle_named(to).await?, text, team_run_id: None, from }).await?
            }
            args::Mail::Ask { text, to: None } => engine.call(AskQuestion { text, to: None, from }).await?,
            args::Mail::Ask { text, to: Some(to) } => {
                engine.call(AskQuestion { text, to: Some(self.handle_named(to).await?), from }).await?
            }
            args::Mail::Reply { question, text } => engine.call(ReplyToQuestion { id: MailId(question), text }).await?,
            args::Mail::Ls => {
                let page = engine.call(MailList { to: from }).await?;
                self.format.show(&page, |page| paragraphs(page.mail.iter().map(describe_mail), "No mail."));
                return Ok(());
            }
        };
        self.format.show(&sent, |sent| sent.id.to_string());
        Ok(())
    }

    pub async fn gate(&self, command: args::Gate) -> ApiResult<()> {
        match command {
            args::Gate::Add { question, task, option } => {
                let create = GateCreate { question, options: Some(option), task: task.map(TaskId), run: None };
                self.format.show(&self.engine.call(create).await?, |created| created.gate.id.to_string());
            }
            args::Gate::Resolve { gate, resolution } => {
                self.format.show(&self.engine.call(GateResolve { gate: GateId(gate), resolution }).await?, |_| {
                    "Decided.".to_owned()
                });
            }
        }
        Ok(())
    }

    pub async fn inbox(&self) -> ApiResult<()> {
        let (inbox, all) = tokio::try_join!(self.engine.call(InboxShow {}), self.engine.call(EngineSnapshot {}))?;
        let chats = all.approvals.iter().map(describe_waiting).chain(all.sessions.iter().filter_map(describe_failed));
        self.format.show(&inbox, |Inbox { gates, questions, stalled, failed, .. }| {
            let asked = gates.iter().map(describe_gate).chain(questions.iter().map(describe_mail));
            let stuck = stalled.iter().map(describe_dispatch).chain(failed.iter().map(describe_failure));
            paragraphs(chats.chain(asked).chain(stuck), "Nothing needs you.")
        });
        Ok(())
    }
}
