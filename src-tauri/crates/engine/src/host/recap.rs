//! Tells an agent that has lost a conversation what it was about.

use std::path::Path;

use coppice_api::transcript::{Item, ItemKind};
use coppice_api::{ApiResult, RunId, SessionKey};
use coppice_store::Db;

use crate::sessions::messages::quoted;

const ITEMS_READ: usize = 500;
const MESSAGE_BYTES: usize = 4 << 10;
const RECAP_BYTES: usize = 32 << 10;

/// A slash command works only at the very start of a message.
pub(super) fn fits(message: &str) -> bool {
    !message.starts_with('/')
}

pub(super) fn moved(from: &Path, to: &Path) -> String {
    format!("This conversation was copied with its files. You now work in {to:?}, and must leave {from:?} alone.\n\n")
}

fn entry(speaker: &str, text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MESSAGE_BYTES)];
    format!("{speaker}:\n{}{}\n\n", quoted(start), if start.len() < text.len() { " […]" } else { "" })
}

fn said(item: &Item) -> Option<String> {
    match (item.kind, &item.detail.tool) {
        (ItemKind::User, _) => Some(entry("The user", item.text.as_deref()?)),
        (ItemKind::Assistant, _) => Some(entry("You", item.text.as_deref()?)),
        (_, Some(tool)) => Some(entry("You used a tool", &tool.title)),
        _ => None,
    }
}

/// The first message, which is usually the task, and as much of the end as fits. It goes before `current`.
pub(super) fn write(db: &Db, key: &SessionKey, current: Option<&RunId>) -> ApiResult<String> {
    let history = db.history(key, None, ITEMS_READ)?;
    let earlier = history.items.iter().filter(|item| item.run_id.as_ref() != current);
    let (mut entries, mut bytes) = (Vec::new(), 0);
    for entry in earlier.rev().filter_map(said) {
        bytes += entry.len();
        if bytes > RECAP_BYTES {
            break;
        }
        entries.push(entry);
    }
    if history.more || bytes > RECAP_BYTES {
        entries.push("(Some messages are left out.)\n\n".to_owned());
        entries.extend(db.first_turn(key)?.map(|turn| entry("The user", &turn.message)));
    }
    entries.reverse();
    Ok(format!(
        "This conversation began earlier, and its record on your side is gone. Here is what was said.\n\n{}\
         The user's new message follows.\n\n",
        entries.concat()
    ))
}
