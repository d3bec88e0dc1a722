//! What a review leaves: comments, marks on viewed files, and reverts that can be undone.

use std::collections::HashSet;
use std::path::PathBuf;

use coppice_api::checkpoints::Recording;
use coppice_api::comments::Comment;
use coppice_api::{Event, SessionKey};
use serde::{Deserialize, Serialize};

use crate::columns::{Columns, Json};
use crate::{Db, Result, Tx};

#[derive(Clone, Serialize, Deserialize)]
pub struct Revert {
    pub paths: Vec<PathBuf>,
    pub before: Recording,
    /// Absent if the revert was cut off.
    pub after: Option<Recording>,
}

impl Db<'_> {
    pub fn comments(&self, key: &SessionKey) -> Result<Vec<Comment>> {
        let sql =
            "SELECT id, path, line, removed, quote, text FROM comments WHERE session_key = ?1 ORDER BY path, line, id";
        self.all(sql, [key.as_str()], |row| {
            let (id, path, line, removed, quote, text) = row.try_into()?;
            Ok(Comment { id, path, line, removed, quote, text })
        })
    }

    /// Each path, with the content that was viewed.
    pub fn viewed(&self, key: &SessionKey) -> Result<HashSet<(String, Option<String>)>> {
        let sql = "SELECT path, content FROM viewed WHERE session_key = ?1";
        Ok(self.all(sql, [key.as_str()], |row| row.try_into())?.into_iter().collect())
    }

    /// With no id, the latest.
    pub fn revert(&self, key: &SessionKey, id: Option<i64>) -> Result<Option<(i64, Revert)>> {
        let sql =
            "SELECT id, revert FROM reverts WHERE session_key = ?1 AND id = coalesce(?2, id) ORDER BY id DESC LIMIT 1";
        self.first(sql, (key.as_str(), id), |row| {
            let mut columns = Columns::of(row);
            Ok((columns.get()?, columns.json()?))
        })
    }
}

impl Tx<'_> {
    fn review_changed(&self, key: &SessionKey) {
        self.record(Event::ReviewChanged { session_key: key.clone() });
    }

    /// Gives its new id.
    pub fn add_comment(
        &self,
        key: &SessionKey,
        Comment { path, line, removed, quote, text, .. }: &Comment,
    ) -> Result<i64> {
        let sql =
            "INSERT INTO comments (session_key, path, line, removed, quote, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        self.execute(sql, (key.as_str(), path, line, removed, quote, text))?;
        self.review_changed(key);
        Ok(self.sql.last_insert_rowid())
    }

    pub fn remove_comment(&self, key: &SessionKey, id: i64) -> Result<()> {
        if self.execute("DELETE FROM comments WHERE session_key = ?1 AND id = ?2", (key.as_str(), id))? > 0 {
            self.review_changed(key);
        }
        Ok(())
    }

    pub fn mark_viewed(&self, key: &SessionKey, path: &str, content: Option<&str>, viewed: bool) -> Result<()> {
        match viewed {
            true => self.execute("REPLACE INTO viewed VALUES (?1, ?2, ?3)", (key.as_str(), path, content))?,
            false => self.execute("DELETE FROM viewed WHERE session_key = ?1 AND path = ?2", (key.as_str(), path))?,
        };
        self.review_changed(key);
        Ok(())
    }

    pub fn save_revert(&self, key: &SessionKey, id: Option<i64>, revert: &Revert) -> Result<i64> {
        self.execute("REPLACE INTO reverts VALUES (?1, ?2, ?3)", (id, key.as_str(), Json(revert)))?;
        Ok(self.sql.last_insert_rowid())
    }

    pub fn forget_revert(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM reverts WHERE id = ?1", [id]).map(drop)
    }
}
