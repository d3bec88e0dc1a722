//! How things stood before each turn, and before each rewind. A rewind hides items, and deletes none.

use std::collections::HashMap;
use std::path::PathBuf;

use coppice_api::checkpoints::Recording;
use coppice_api::{Event, ItemId, Millis, RunId, SessionKey};
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use crate::columns::{Columns, Json, json_row};
use crate::{Db, Result, Tx};

/// How the agent's own record of a conversation is to be taken up.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Thread {
    /// The agent's name for the end of its last turn.
    pub mark: Option<String>,
    pub resumption: Resumption,
    /// The folder that it worked in, if it has yet to hear that it is in another.
    pub moved_from: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resumption {
    #[default]
    Whole,
    /// As a copy that ends at the mark.
    Cut,
    /// Not at all: a new conversation gets a summary of the transcript.
    Recap,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Bookmark {
    pub conversation: Option<String>,
    pub thread: Thread,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Or why they could not be recorded.
    pub before: std::result::Result<Recording, String>,
    pub after: Option<Recording>,
    pub bookmark: Bookmark,
}

pub struct TurnCheckpoint {
    pub run_id: RunId,
    pub item_id: ItemId,
    pub checkpoint: Checkpoint,
}

/// All that a rewind changes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// The first and last id of each stretch of items that shows.
    pub shown: Vec<[ItemId; 2]>,
    pub bookmark: Bookmark,
    pub files: Option<Recording>,
    /// A commit whose tree is the index.
    pub staged: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedRewind {
    pub at: Millis,
    pub gist: String,
    pub standing: Standing,
    /// The message that the rewind put into the draft.
    pub draft: Option<String>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT checkpoints.run_id, item_id, checkpoint FROM checkpoints CROSS JOIN items ON id = item_id
             WHERE checkpoints.session_key = ?1 AND NOT hidden ",
            $rest
        )
    };
}

fn checkpoint_row(row: &Row) -> rusqlite::Result<TurnCheckpoint> {
    let mut columns = Columns::of(row);
    Ok(TurnCheckpoint { run_id: RunId(columns.get()?), item_id: columns.get()?, checkpoint: columns.json()? })
}

impl Db<'_> {
    /// Only of a turn that the transcript shows.
    pub fn checkpoint(&self, key: &SessionKey, run_id: &RunId) -> Result<Option<TurnCheckpoint>> {
        self.first(select!("AND checkpoints.run_id = ?2"), (key.as_str(), run_id.as_str()), checkpoint_row)
    }

    pub fn checkpoint_after(&self, key: &SessionKey, item: ItemId) -> Result<Option<TurnCheckpoint>> {
        self.first(select!("AND item_id > ?2 ORDER BY item_id LIMIT 1"), (key.as_str(), item), checkpoint_row)
    }

    pub fn hidden_checkpoint_after(&self, key: &SessionKey, item: ItemId) -> Result<Option<Checkpoint>> {
        let sql = "SELECT checkpoint FROM checkpoints WHERE session_key = ?1 AND item_id > ?2 ORDER BY item_id LIMIT 1";
        self.first(sql, (key.as_str(), item), json_row)
    }

    /// Newest first.
    pub fn latest_checkpoints(&self, key: &SessionKey, most: u32) -> Result<Vec<TurnCheckpoint>> {
        self.all(select!("ORDER BY item_id DESC LIMIT ?2"), (key.as_str(), most), checkpoint_row)
    }

    pub fn shown_items(&self, key: &SessionKey, before: ItemId) -> Result<Vec<[ItemId; 2]>> {
        let (mut stretches, mut open) = (Vec::<[ItemId; 2]>::new(), false);
        let sql = "SELECT id, hidden FROM items WHERE session_key = ?1 AND id < ?2 ORDER BY id";
        self.all(sql, (key.as_str(), before), |row| {
            let (id, shown) = (row.get(0)?, !row.get::<_, bool>(1)?);
            match (stretches.last_mut().filter(|_| open), shown) {
                (Some([_, last]), true) => *last = id,
                (None, true) => stretches.push([id, id]),
                (_, false) => {}
            }
            open = shown;
            Ok(())
        })?;
        Ok(stretches)
    }

    /// Oldest first.
    pub fn rewinds(&self, key: &SessionKey) -> Result<Vec<(i64, SavedRewind)>> {
        self.all("SELECT id, saved FROM rewinds WHERE session_key = ?1 ORDER BY id", [key.as_str()], |row| {
            let mut columns = Columns::of(row);
            Ok((columns.get()?, columns.json()?))
        })
    }

    pub fn sessions_being_rewound(&self) -> Result<Vec<SessionKey>> {
        self.all("SELECT session_key FROM rewinds WHERE under_way", [], |row| row.get(0).map(SessionKey))
    }
}

impl Tx<'_> {
    /// A turn keeps its first checkpoint, however often its message is sent.
    pub fn add_checkpoint(&self, key: &SessionKey, run_id: &RunId, checkpoint: &Checkpoint) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO checkpoints SELECT ?2, ?1, id, ?3 FROM items
                   WHERE session_key = ?1 AND hidden = 0 AND kind = 'user' AND run_id = ?2 ORDER BY id DESC LIMIT 1";
        self.execute(sql, (key.as_str(), run_id.as_str(), Json(checkpoint))).map(drop)
    }

    pub fn close_checkpoint(&self, run_id: &RunId, after: &Recording) -> Result<()> {
        let sql = "UPDATE checkpoints SET checkpoint = json_set(checkpoint, '$.after', json(?2)) WHERE run_id = ?1";
        self.execute(sql, (run_id.as_str(), Json(after))).map(drop)
    }

    pub fn begin_rewind(&self, key: &SessionKey, saved: &SavedRewind) -> Result<i64> {
        self.execute(
            "INSERT INTO rewinds (session_key, under_way, saved) VALUES (?1, 1, ?2)",
            (key.as_str(), Json(saved)),
        )?;
        Ok(self.sql.last_insert_rowid())
    }

    pub fn end_rewind(&self, key: &SessionKey) -> Result<()> {
        self.execute("UPDATE rewinds SET under_way = 0 WHERE session_key = ?1", [key.as_str()]).map(drop)
    }

    pub fn forget_rewind(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM rewinds WHERE id = ?1", [id]).map(drop)
    }

    pub fn show_only(&self, key: &SessionKey, stretches: &[[ItemId; 2]]) -> Result<()> {
        let sql = "UPDATE items SET hidden = NOT hidden WHERE session_key = ?1
                   AND hidden = EXISTS (SELECT 1 FROM json_each(?2) WHERE items.id BETWEEN value ->> 0 AND value ->> 1)";
        self.execute(sql, (key.as_str(), Json(stretches)))?;
        self.record(Event::ChatReplaced { session_key: key.clone() });
        Ok(())
    }

    /// Copies the finished items before `before`, with their turns, and their checkpoints as `adapt` leaves them.
    pub fn copy_transcript(
        &self,
        from: &SessionKey,
        to: &SessionKey,
        before: ItemId,
        adapt: impl Fn(&mut Bookmark),
    ) -> Result<()> {
        let sql =
            "SELECT id, run_id FROM items WHERE session_key = ?1 AND hidden = 0 AND id < ?2 AND NOT open ORDER BY id";
        let items: Vec<(ItemId, Option<String>)> = self.all(sql, (from.as_str(), before), |row| row.try_into())?;
        let mut turns = HashMap::new();
        for (id, run_id) in items {
            let new_turn = run_id.clone().filter(|run_id| !turns.contains_key(run_id));
            let copy = run_id.map(|run_id| turns.entry(run_id).or_insert_with(RunId::fresh).clone());
            let sql = "INSERT INTO items (session_key, run_id, kind, text_bytes, open, created_at, detail)
                       SELECT ?2, ?3, kind, text_bytes, 0, created_at, detail FROM items WHERE id = ?1";
            self.execute(sql, (id, to.as_str(), copy.as_ref().map(RunId::as_str)))?;
            let sql = "INSERT INTO item_text SELECT ?2, start, text FROM item_text WHERE item_id = ?1";
            self.execute(sql, (id, self.sql.last_insert_rowid()))?;
            let Some((original, copy)) = new_turn.map(RunId).zip(copy) else { continue };
            let sql = "INSERT INTO turns (run_id, session_key, state, accepted, position, message, images, notify)
                       SELECT ?2, ?3, iif(state IN ('sending', 'running'), 'aborted', state), accepted, 0, message, images, notify
                       FROM turns WHERE run_id = ?1";
            self.execute(sql, (original.as_str(), copy.as_str(), to.as_str()))?;
            if let Some(TurnCheckpoint { mut checkpoint, .. }) = self.checkpoint(from, &original)? {
                adapt(&mut checkpoint.bookmark);
                self.add_checkpoint(to, &copy, &checkpoint)?;
            }
        }
        self.record(Event::ChatReplaced { session_key: to.clone() });
        Ok(())
    }
}
