//! A message on its way from the queue into the transcript.

use coppice_api::transcript::{ItemDetail, ItemKind};
use coppice_api::{ApiError, ApiResult, Code, ImageId, RunId, SessionKey};
use coppice_git::Changes;
use coppice_store::{Db, NewItem, Turn, TurnState, Tx};

use super::title;
use crate::orchestration::teams;

const MAX_MESSAGE_BYTES: usize = 4 << 20;
const MAX_TEXT_BYTES: usize = 256 << 10;
const DIFF_BYTES: usize = 128 << 10;
const MAX_IMAGES: usize = 20;
const CONTINUE: &str = "Continue from where you stopped. You were working on this message:\n\n";

pub(crate) fn check_message(message: &str, images: &[ImageId]) -> ApiResult<()> {
    if message.len() > MAX_MESSAGE_BYTES || images.len() > MAX_IMAGES {
        let limits =
            format!("A message may have at most {} MiB of text and {MAX_IMAGES} images.", MAX_MESSAGE_BYTES >> 20);
        return Err(ApiError::new(Code::LimitExceeded, limits)
            .next_step("Put the rest in files, and name them in the message."));
    }
    if message.trim().is_empty() && images.is_empty() {
        return Err(
            ApiError::new(Code::InvalidParams, "The message is empty.").next_step("Say what the agent should do.")
        );
    }
    Ok(())
}

/// Text that becomes part of a message, such as a task's spec or a loop's prompt.
pub(crate) fn check_text(name: &str, text: &str) -> ApiResult<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ApiError::new(
            Code::LimitExceeded,
            format!("`{name}` may be at most {} KiB.", MAX_TEXT_BYTES >> 10),
        )
        .next_step("Put the detail in a file, and name the file."));
    }
    if text.trim().is_empty() {
        return Err(ApiError::new(Code::InvalidParams, format!("`{name}` is empty.")).next_step("Give it a few words."));
    }
    Ok(())
}

pub(crate) fn new_turn(key: &SessionKey, message: String, images: Vec<ImageId>, notify: bool) -> ApiResult<Turn> {
    check_message(&message, &images)?;
    let (run_id, session_key) = (RunId::fresh(), key.clone());
    Ok(Turn { run_id, session_key, state: TurnState::Queued, message, images, notify, problem: None })
}

pub(crate) fn still_queued(db: &Db, run_id: &RunId) -> ApiResult<Turn> {
    Some(db.turn(run_id)?).filter(|turn| turn.state == TurnState::Queued).ok_or_else(|| {
        ApiError::new(Code::InvalidState, "That message has already left the queue.")
            .next_step("Send a new message instead.")
    })
}

/// Marks a queued message as being sent, and shows it in the transcript.
pub(crate) fn claim(tx: &Tx, turn: &Turn) -> ApiResult<()> {
    tx.advance_turn(&turn.run_id, TurnState::Sending, None)?;
    let detail = ItemDetail { images: Some(turn.images.clone()).filter(|ids| !ids.is_empty()), ..Default::default() };
    let item = NewItem { kind: ItemKind::User, run_id: Some(turn.run_id.clone()), text: turn.message.clone(), detail };
    tx.add_item(&turn.session_key, item)?;
    tx.update_session(&turn.session_key, |stored| {
        stored.session.problem = None;
        if let (false, Some(title)) = (stored.titled, title::from_prompt(&turn.message)) {
            (stored.session.title, stored.titled) = (title, true);
        }
    })?;
    teams::session_changed(tx, &turn.session_key)
}

/// The first in line, unless the session is still starting or has been deleted.
pub(crate) fn next_in_line(db: &Db, key: &SessionKey) -> ApiResult<Option<Turn>> {
    let stored = db.stored_session(key)?;
    let open = stored.start_stage.is_none() && stored.session.archived_at.is_none();
    Ok(if open { db.next_queued_turn(key)? } else { None })
}

pub(crate) fn claim_next(tx: &Tx, key: &SessionKey) -> ApiResult<Option<Turn>> {
    let Some(turn) = next_in_line(tx, key)? else { return Ok(None) };
    claim(tx, &turn)?;
    tx.announce_queue(key)?;
    Ok(Some(turn))
}

pub(crate) fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}

/// It restates the message, which the agent may never have received.
pub(crate) fn continuation(message: &str) -> String {
    if message.starts_with(CONTINUE) { message.to_owned() } else { format!("{CONTINUE}{}", quoted(message)) }
}

/// As much of the end of a command's output or an agent's words as is worth passing on.
pub(crate) fn tail(text: &str) -> &str {
    last_bytes(text, 16 << 10)
}

pub(crate) fn last_bytes(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// For an agent that is to judge them.
pub(crate) fn described_changes(changes: &Changes) -> String {
    let (mut text, mut room) = (String::new(), DIFF_BYTES);
    for diff in &changes.diffs {
        let fits = !diff.truncated && diff.patch.len() <= room;
        room -= if fits { diff.patch.len() } else { 0 };
        let patch = if fits { &diff.patch } else { "(Too long to show here. Read the file.)\n" };
        text += &format!("File {:?} (+{} -{})\n{patch}\n", diff.path, diff.added, diff.removed);
    }
    match changes.files as usize - changes.diffs.len() {
        0 if text.is_empty() => "No file has changed.".to_owned(),
        0 => format!("What has changed:\n{}", quoted(text.trim_end())),
        more => format!("What has changed, apart from {more} more files:\n{}", quoted(text.trim_end())),
    }
}
