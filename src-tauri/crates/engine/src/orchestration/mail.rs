//! Mail between the user, sessions and terminals. The conductor pushes a session's as a turn.

use coppice_api::notices::Variant;
use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, Code, GraphId, Handle, MailId, RunId, SessionKey, TeamId, TerminalId, now};
use coppice_store::orchestration::StoredMail;
use coppice_store::{Db, Tx};

use super::access::{forbidden, runs_of};
use super::graph::with_run;
use super::teams::{Addressed, address_mail, count_message, live_team_of};
use super::{check_text, prompts};
use crate::server::Caller;
use crate::{Call, Engine};

const COORDINATOR: &str = "coordinator";
const MAX_PENDING: u32 = 1000;

pub(super) fn is_live_session(db: &Db, key: &SessionKey) -> bool {
    db.session(key).is_ok_and(|session| session.archived_at.is_none())
}

/// A worker counts from its claim and a member from its seat, each of which comes before its session.
pub(super) fn takes_turns(db: &Db, handle: &str) -> ApiResult<bool> {
    let key = SessionKey(handle.to_owned());
    Ok(match db.dispatch_of_worker(&key)? {
        Some(own) if own.record.state.is_some() => true,
        Some(own) if own.cleanup_due => false,
        _ => is_live_session(db, &key) || (db.session(&key).is_err() && live_team_of(db, handle)?.is_some()),
    })
}

pub(super) fn post(
    tx: &Tx,
    run: Option<GraphId>,
    kind: MailKind,
    from: &str,
    to: &str,
    text: String,
    reply_to: Option<MailId>,
) -> ApiResult<MailId> {
    let record = Mail {
        id: MailId::fresh(),
        run,
        kind,
        from: from.to_owned(),
        to: to.to_owned(),
        text,
        // The user and a terminal read their mail when they choose.
        state: if takes_turns(tx, to)? { MailState::Pending } else { MailState::Delivered },
        open: kind == MailKind::Question,
        reply_to,
        created_at: now(),
    };
    let stored = StoredMail { record, turn: None };
    tx.save_mail(&stored)?;
    Ok(stored.record.id)
}

fn restate(tx: &Tx, mail: impl IntoIterator<Item = StoredMail>, change: impl Fn(&mut Mail)) -> ApiResult<()> {
    mail.into_iter().try_for_each(|mut stored| {
        change(&mut stored.record);
        Ok(tx.save_mail(&stored)?)
    })
}

/// A closed session gets no mail, and waits for no reply.
pub(super) fn withdraw(tx: &Tx, handle: &str) -> ApiResult<()> {
    restate(tx, tx.pending_mail_for(handle)?, |mail| mail.state = MailState::Withdrawn)?;
    restate(tx, tx.open_questions_from(handle)?, |question| question.open = false)
}

pub(super) fn withdraw_all_of(tx: &Tx, run: &GraphId) -> ApiResult<()> {
    let pending = tx.pending_mail()?.into_iter().filter(|mail| mail.record.run.as_ref() == Some(run));
    restate(tx, pending, |mail| mail.state = MailState::Withdrawn)?;
    for question in tx.open_questions()?.into_iter().filter(|question| question.run.as_ref() == Some(run)) {
        restate(tx, [tx.mail(&question.id)?], |question| question.open = false)?;
    }
    Ok(())
}

/// Passes a run's mail that no accepted turn has carried on to another session.
pub(super) fn readdress(tx: &Tx, run: &GraphId, from: &SessionKey, to: &SessionKey) -> ApiResult<()> {
    let mut waiting = tx.unaccepted_mail(from)?.iter().map(|id| tx.mail(id)).collect::<Result<Vec<_>, _>>()?;
    waiting.retain(|mail| mail.record.run.as_ref() == Some(run));
    let fresh = waiting.into_iter().map(|mail| StoredMail { turn: None, ..mail });
    restate(tx, fresh, |mail| (mail.to, mail.state) = (to.to_string(), MailState::Pending))
}

/// The mail of a turn that was cut off or refused goes out again, marked as such.
pub(crate) fn put_in_doubt(tx: &Tx, turn: &RunId) -> ApiResult<()> {
    for mail in tx.mail_of_turn(turn)? {
        let run = mail.record.run.as_ref().map(|run| tx.run(run)).transpose()?.map(|run| run.record);
        let has_ended = run
            .is_some_and(|run| run.team.is_some() && matches!(run.status, RunStatus::Completed | RunStatus::Cancelled));
        restate(tx, (!has_ended).then_some(mail), |mail| mail.state = MailState::Pending)?;
    }
    Ok(())
}

impl Engine {
    fn can_be_mailed(&self, db: &Db, handle: &str) -> ApiResult<bool> {
        Ok(handle == USER || takes_turns(db, handle)? || self.has_terminal(&TerminalId(handle.to_owned())))
    }

    /// The recipient, and the run that the mail belongs to. With no `to`, it goes to whoever started the sender.
    fn route(&self, db: &Db, caller: &Caller, from: &str, to: Option<String>) -> ApiResult<(String, Option<GraphId>)> {
        let own_runs = runs_of(db, from)?;
        let to = match to {
            Some(to) if to != COORDINATOR => to,
            named => {
                let starter = db
                    .dispatches_held_by(from)?
                    .pop()
                    .and_then(|held| held.record.from)
                    .filter(|starter| named.is_none() && starter != USER);
                let coordinator =
                    own_runs.first().map(|run| db.run(run)).transpose()?.map(|run| run.record.coordinator);
                let mut above = starter.into_iter().chain(coordinator);
                above
                    .find(|handle| handle != from && self.can_be_mailed(db, handle).unwrap_or(false))
                    .unwrap_or_else(|| USER.to_owned())
            }
        };
        let their_runs = if to == USER { own_runs.clone() } else { runs_of(db, &to)? };
        let shared = own_runs.iter().find(|run| their_runs.contains(run));
        if matches!(caller, Caller::Session(_)) && shared.is_none() {
            let seats = live_team_of(db, from)?.map(|(team, _)| team.record.members).unwrap_or_default();
            let names: Vec<_> = seats.into_iter().map(|member| member.name).collect();
            let among = if names.is_empty() { String::new() } else { format!(" Its team has {}.", names.join(", ")) };
            return Err(forbidden(format!("Session {from} shares no run with {to}.{among}")));
        }
        if !self.can_be_mailed(db, &to)? {
            return Err(ApiError::new(Code::NotFound, format!("No live session or terminal is called {to}."))
                .next_step("Use a session's key, a terminal's handle, a member's name, `coordinator` or `user`."));
        }
        Ok((to, shared.or(their_runs.first()).cloned()))
    }
}

fn ensure_room(db: &Db, to: &str) -> ApiResult<()> {
    if db.count_pending_mail(to)? >= MAX_PENDING {
        return Err(ApiError::new(Code::LimitExceeded, format!("{MAX_PENDING} pieces of mail already wait for {to}."))
            .next_step("Wait until it has read them."));
    }
    Ok(())
}

impl Call {
    async fn mail(
        &self,
        kind: MailKind,
        team: Option<TeamId>,
        from: Option<String>,
        to: Option<String>,
        text: String,
    ) -> ApiResult<MailSent> {
        check_text("text", &text)?;
        let engine = self.engine.clone();
        let sent = self.commit(move |tx, caller| {
            let from = caller.handle(from);
            let in_team = to.as_ref().map(|to| address_mail(tx, caller, team, &from, to)).transpose()?.flatten();
            let (run, from, recipients) = match in_team {
                Some(Addressed { run, from, to }) => (Some(run), from, to),
                None => engine.route(tx, caller, &from, to).map(|(to, run)| (run, from, vec![to]))?,
            };
            match &run {
                Some(run) if recipients == [USER] => {
                    let (variant, what) = if kind == MailKind::Question {
                        (Variant::Warning, "A question")
                    } else {
                        (Variant::Info, "Mail")
                    };
                    with_run(tx, run, |graph| graph.tell_user(variant, what, prompts::first_line(&text)))?;
                }
                Some(run) => count_message(tx, run)?,
                None => {}
            }
            let mut ids = Vec::new();
            for to in recipients {
                ensure_room(tx, &to)?;
                ids.push(post(tx, run.clone(), kind, &from, &to, text.clone(), None)?);
            }
            Ok(MailSent { id: ids.swap_remove(0) })
        });
        sent.await
    }
}

impl Handle<SendMail> for Call {
    async fn handle(&self, SendMail { to, text, team_run_id, from }: SendMail) -> ApiResult<MailSent> {
        self.mail(MailKind::Message, team_run_id, from, Some(to), text).await
    }
}

impl Handle<AskQuestion> for Call {
    async fn handle(&self, AskQuestion { text, to, from }: AskQuestion) -> ApiResult<MailSent> {
        self.mail(MailKind::Question, None, from, to, text).await
    }
}

impl Handle<ReplyToQuestion> for Call {
    async fn handle(&self, ReplyToQuestion { id, text }: ReplyToQuestion) -> ApiResult<MailSent> {
        check_text("text", &text)?;
        let replied = self.commit(move |tx, caller| {
            let (from, mut question) = (caller.handle(None), tx.mail(&id)?);
            if from != USER && from != question.record.to {
                return Err(forbidden(format!("{id} was not sent to session {from}.")));
            }
            if !std::mem::take(&mut question.record.open) {
                return Err(ApiError::new(
                    Code::InvalidState,
                    format!("{id} is not a question that waits for a reply."),
                )
                .next_step("Send mail instead."));
            }
            tx.save_mail(&question)?;
            let Mail { run, from: asker, .. } = question.record;
            run.iter().try_for_each(|run| count_message(tx, run))?;
            Ok(MailSent { id: post(tx, run, MailKind::Reply, &from, &asker, text, Some(id))? })
        });
        replied.await
    }
}

impl Handle<MailList> for Call {
    async fn handle(&self, MailList { to }: MailList) -> ApiResult<MailPage> {
        let to = self.caller.handle(to);
        self.engine.store.read(move |db| Ok(MailPage { mail: db.mail_for(&to)? })).await
    }
}

impl Handle<RunMail> for Call {
    async fn handle(&self, RunMail { run, before }: RunMail) -> ApiResult<MailPage> {
        let page = self.engine.store.read(move |db| {
            db.run(&run)?;
            before.as_ref().map(|id| db.mail(id)).transpose()?;
            Ok(MailPage { mail: db.mail_of_run(&run, before.as_ref())? })
        });
        page.await
    }
}
