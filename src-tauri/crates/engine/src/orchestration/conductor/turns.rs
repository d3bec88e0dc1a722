//! What an idle session gets next: its task, feedback, mail, a continuation or a reminder.

use coppice_api::chat::TurnStatus;
use coppice_api::orchestration::{MailState, RunStatus, WorkerState};
use coppice_api::sessions::SessionStatus;
use coppice_api::{ApiResult, DispatchId, Problem, RunId, SessionKey};
use coppice_store::orchestration::{Due, StoredDispatch};
use coppice_store::{Db, Turn, TurnState, Tx};

use crate::orchestration::attempts::{Ending, with_live_dispatch};
use crate::orchestration::prompts;
use crate::orchestration::teams::{self, Standing};
use crate::sessions::messages::new_turn;

/// With the limit on each piece, this keeps a turn within the limit on a message.
const MAIL_A_TURN: u32 = 200;
const MAIL_BYTES_A_TURN: usize = 1 << 20;

pub(in crate::orchestration) enum Step {
    /// With any mail, and whatever its team has to tell it.
    Say(Option<(DispatchId, Word)>),
    Fail(DispatchId, Problem),
    Stall(DispatchId, Problem),
}

/// What a worker is told beside its mail.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::orchestration) enum Word {
    Nothing,
    Due(Due),
    Resume,
    Reminder,
}

/// A worker that waits for a reply, a decision or workers of its own is right to end its turn.
fn is_waiting(db: &Db, dispatch: &StoredDispatch) -> ApiResult<bool> {
    let record = &dispatch.record;
    let gated = db.open_gates()?.iter().any(|gate| gate.from == record.to || gate.task.as_ref() == Some(&record.task));
    Ok(gated || db.has_live_dispatch_from(&record.to)? || !db.open_questions_from(&record.to)?.is_empty())
}

pub(in crate::orchestration) fn step_for(db: &Db, key: &SessionKey) -> ApiResult<Option<Step>> {
    let status = db.session(key).ok().filter(|session| session.archived_at.is_none()).map(|session| session.status);
    let Some(status @ (SessionStatus::Idle | SessionStatus::Failed)) = status else { return Ok(None) };
    let cued = match teams::standing(db, key)? {
        Standing::Waits => return Ok(None),
        Standing::Outsider => false,
        Standing::Free { cued } => cued,
    };
    // Mail that an agent has refused goes again only with something new, or it would go round for ever.
    let has_news = cued || db.has_deliverable_mail(key, status == SessionStatus::Failed)?;
    let Some(dispatch) = db.dispatches_held_by(key.as_str())?.pop() else {
        // A person's queue is held until they say so, and a turn of mail would release it.
        let free = has_news && db.next_queued_turn(key)?.is_none();
        return Ok(free.then_some(Step::Say(None)));
    };
    let (id, state) = (dispatch.record.id.clone(), dispatch.record.state);
    if db.run(&dispatch.record.run)?.record.status == RunStatus::Paused
        || !matches!(state, Some(WorkerState::Ready | WorkerState::Stalled | WorkerState::Reported))
    {
        return Ok(None);
    }
    let last = db.last_sent_turn(key)?.filter(|_| state == Some(WorkerState::Ready) && dispatch.told);
    let stalled = |cause: &str| Problem::new(cause, "Open its chat and tell it what to do, or stop it.");
    let word = match (dispatch.due, last.map(|turn| (turn.state, turn.problem))) {
        (Some(due), _) => Word::Due(due),
        (_, Some((TurnState::Ended(TurnStatus::Interrupted), _))) => Word::Resume,
        _ if has_news => Word::Nothing,
        (_, Some((_, Some(problem)))) if dispatch.own_session => return Ok(Some(Step::Fail(id, problem))),
        (_, Some((_, Some(problem)))) => return Ok(Some(Step::Stall(id, problem))),
        (_, None) => return Ok(None),
        _ if is_waiting(db, &dispatch)? => return Ok(None),
        (_, Some((TurnState::Ended(TurnStatus::Aborted), _))) => {
            return Ok(Some(Step::Stall(id, stalled("Its turn was stopped."))));
        }
        _ if dispatch.reminded => {
            return Ok(Some(Step::Stall(id, stalled("It has stopped without reporting, though it was reminded."))));
        }
        _ => Word::Reminder,
    };
    Ok(Some(Step::Say(Some((id, word)))))
}

/// The paragraphs for a worker. Telling it anything new earns it another reminder.
fn address(tx: &Tx, dispatch: &mut StoredDispatch, word: Word) -> ApiResult<Vec<String>> {
    let preamble = || prompts::preamble(tx, &dispatch.record, None);
    let feedback = dispatch.record.problem.as_ref().map(prompts::feedback);
    let paragraphs = match word {
        Word::Nothing => Vec::new(),
        Word::Due(Due::Preamble) => vec![preamble()?],
        Word::Due(Due::Feedback) => feedback.into_iter().collect(),
        Word::Resume => [prompts::RESUMED.to_owned(), preamble()?].into_iter().chain(feedback).collect(),
        Word::Reminder => vec![prompts::REMINDER.to_owned()],
    };
    (dispatch.due, dispatch.reminded) = (None, word == Word::Reminder);
    dispatch.told |= matches!(word, Word::Due(_));
    unstall(dispatch);
    Ok(paragraphs)
}

/// Runs on the session's host while it is idle, and gives the turn to send.
pub(super) fn next(tx: &Tx, key: &SessionKey) -> ApiResult<Option<Turn>> {
    let worker = match step_for(tx, key)? {
        None => return Ok(None),
        Some(Step::Fail(id, problem)) => {
            return with_live_dispatch(tx, &id, |graph, dispatch| {
                graph.end_and_tell(dispatch, Ending::Failed(problem))
            })
            .map(|_| None);
        }
        Some(Step::Stall(id, problem)) => {
            return with_live_dispatch(tx, &id, |graph, dispatch| graph.stall(dispatch, problem)).map(|_| None);
        }
        Some(Step::Say(worker)) => worker,
    };
    let (mail, run_id) = (tx.deliverable_mail(key, MAIL_A_TURN)?, RunId::fresh());
    let (mut paragraphs, closing) = teams::paragraphs(tx, key, &run_id, !mail.is_empty())?;
    let addressed =
        worker.map(|(id, word)| with_live_dispatch(tx, &id, |_, dispatch| address(tx, dispatch, word))).transpose()?;
    paragraphs.extend(addressed.flatten().unwrap_or_default());
    let (mut carried, mut bytes) = (Vec::new(), 0);
    for piece in mail {
        if bytes < MAIL_BYTES_A_TURN {
            let name = tx.seat_of(&piece.record.from)?.map(|seat| seat.name);
            paragraphs.push(prompts::letter(&piece, name.as_ref().unwrap_or(&piece.record.from)));
            bytes += paragraphs.last().map_or(0, String::len);
            carried.push(piece);
        }
    }
    paragraphs.extend(closing);
    let turn = Turn { run_id, ..new_turn(key, paragraphs.join("\n\n"), Vec::new(), true)? };
    for mut piece in carried {
        (piece.record.state, piece.turn) = (MailState::Delivered, Some(turn.run_id.clone()));
        tx.save_mail(&piece)?;
    }
    Ok(Some(turn))
}

fn unstall(dispatch: &mut StoredDispatch) {
    if dispatch.record.state == Some(WorkerState::Stalled) {
        (dispatch.record.state, dispatch.record.problem) = (Some(WorkerState::Ready), None);
    }
}

pub(super) fn revive(tx: &Tx, id: &DispatchId) -> ApiResult<()> {
    let mut dispatch = tx.dispatch(id)?;
    unstall(&mut dispatch);
    Ok(tx.save_dispatch(&dispatch)?)
}
