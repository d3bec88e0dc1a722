//! Worktrees, with the stage that each has reached.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use coppice_api::worktrees::{Merged, Worktree, WorktreeEvent};
use coppice_api::{Event, Millis, SessionKey, WorktreeId};
use serde::{Deserialize, Serialize};

use crate::columns::{Json, Text, json_row};
use crate::{Db, Result, Tx};

/// Ten ports each, below the range that Linux hands to outgoing connections.
const PORTS: std::ops::Range<u16> = 20_000..32_760;
const PORTS_EACH: usize = 10;

/// A worktree, with what only the engine needs to know of it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredWorktree {
    pub record: Worktree,
    pub stage: Stage,
    pub common_dir: PathBuf,
    pub git_dir: PathBuf,
    /// The project's merge worktree, which no client sees.
    pub for_checks: bool,
    /// Set if Coppice made the branch. It may delete the branch only while it is at this commit.
    pub made_branch_at: Option<String>,
    pub used_at: Millis,
    /// When gc should next look at it.
    pub review_at: Option<Millis>,
    pub setup: Setup,
    pub archived: Option<Archived>,
    pub merge: Option<Merge>,
    /// What `merge` becomes once the target has moved to the given commit.
    pub merging: Option<Merging>,
}

/// A stage that ends in "ing" is written before the step that it names, and is finished or undone after a crash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Creating,
    Live,
    Archiving,
    Archived,
    Restoring,
    Purging,
    /// Only the name is kept, for an archived session that may still be restored.
    Purged,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setup {
    Due,
    AwaitingTrust,
    Done { command: Option<String>, commit: Option<String> },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Archived {
    /// As the git crate wrote it.
    pub snapshot: serde_json::Value,
    pub rebuildable: Vec<PathBuf>,
    /// Found out just before gc begins to shrink the archive, after which git cannot tell.
    pub unique_files: Option<bool>,
    pub compacted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Merge {
    pub merged: Merged,
    /// The worktree's commit that was merged.
    pub source: String,
    pub reverted_by: Option<String>,
    /// The merge before this one, which is the latest again if this one is taken back.
    pub earlier: Option<Box<Merge>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Merging {
    pub into: String,
    pub from: String,
    pub commit: String,
    pub then: Option<Merge>,
}

impl Setup {
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done { .. })
    }
}

impl StoredWorktree {
    pub fn is_listed(&self) -> bool {
        !self.for_checks && !matches!(self.stage, Stage::Creating | Stage::Purging | Stage::Purged)
    }

    fn listed(self) -> Option<Worktree> {
        self.is_listed().then_some(self.record)
    }
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT worktree FROM worktrees ", $rest)
    };
}

impl Db<'_> {
    pub fn worktree(&self, id: &WorktreeId) -> Result<Option<StoredWorktree>> {
        self.first(select!("WHERE id = ?1"), [id.as_str()], json_row)
    }

    pub fn worktree_at(&self, path: &Path) -> Result<Option<StoredWorktree>> {
        self.first(select!("WHERE path = ?1"), [Text(path)], json_row)
    }

    /// Oldest first, listed or not.
    pub fn worktrees(&self) -> Result<Vec<StoredWorktree>> {
        self.all(select!("ORDER BY rowid"), [], json_row)
    }

    pub fn listed_worktrees(&self) -> Result<Vec<Worktree>> {
        Ok(self.worktrees()?.into_iter().filter_map(StoredWorktree::listed).collect())
    }

    pub fn worktrees_of_project(&self, root: &Path) -> Result<Vec<StoredWorktree>> {
        self.all(select!("WHERE root = ?1 ORDER BY rowid"), [Text(root)], json_row)
    }

    pub fn worktrees_owned_by(&self, owner: &SessionKey) -> Result<Vec<StoredWorktree>> {
        self.all(select!("WHERE owner_id = ?1"), [owner.as_str()], json_row)
    }

    pub fn unsettled_worktrees(&self) -> Result<Vec<StoredWorktree>> {
        self.all(select!("WHERE unsettled"), [], json_row)
    }

    pub fn next_worktree_review(&self) -> Result<Option<Millis>> {
        let sql = "SELECT review_at FROM worktrees WHERE review_at IS NOT NULL ORDER BY review_at LIMIT 1";
        self.first(sql, [], |row| row.get(0))
    }

    /// The title of a live session that works in the worktree, or owns it.
    pub fn user_of_worktree(&self, worktree: &Worktree, except: Option<&SessionKey>) -> Result<Option<String>> {
        let sql = "SELECT title FROM sessions WHERE archived_at IS NULL AND key IS NOT ?4
                   AND (worktree_id = ?1 OR key = ?2 OR instr(cwd || '/', ?3 || '/') = 1)";
        let values = (worktree.id.as_str(), &worktree.owner_id, Text(&worktree.path), except.map(SessionKey::as_str));
        self.first(sql, values, |row| row.get(0))
    }

    pub fn is_any_session_working(&self) -> Result<bool> {
        self.exists("SELECT 1 FROM sessions WHERE status IN ('starting', 'working')", [])
    }

    /// Its own range if no other live worktree has it; else a range that no worktree has, or else one that no live one has.
    pub fn free_port(&self, worktree: &Worktree) -> Result<Option<u16>> {
        let sql = "SELECT port, max(stage NOT IN ('archived', 'purged')) FROM worktrees
                   WHERE port IS NOT NULL AND id <> ?1 GROUP BY port";
        let live: HashMap<u16, bool> =
            self.all(sql, [worktree.id.as_str()], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect();
        let (ports, unused) = (PORTS.step_by(PORTS_EACH), |port: &u16| live.get(port) != Some(&true));
        let fresh = || ports.clone().find(|port| !live.contains_key(port));
        Ok(worktree.port.filter(unused).or_else(fresh).or_else(|| ports.clone().find(unused)))
    }
}

impl Tx<'_> {
    /// Announces the worktree if clients would see a difference.
    pub fn save_worktree(&self, stored: &StoredWorktree) -> Result<()> {
        let id = &stored.record.id;
        let before = self.worktree(id)?.and_then(StoredWorktree::listed);
        let sql = "INSERT INTO worktrees (id, worktree) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET worktree = ?2";
        self.execute(sql, (id.as_str(), Json(stored)))?;
        match stored.clone().listed() {
            after if after == before => {}
            Some(worktree) => self.record_worktree(WorktreeEvent::Changed { worktree: Box::new(worktree) }),
            None => self.record_worktree(WorktreeEvent::Forgotten { id: id.clone() }),
        }
        Ok(())
    }

    /// For one that is not listed.
    pub fn erase_worktree(&self, id: &WorktreeId) -> Result<()> {
        self.execute("DELETE FROM worktrees WHERE id = ?1", [id.as_str()])?;
        Ok(())
    }

    pub fn record_worktree(&self, event: WorktreeEvent) {
        self.record(Event::Worktree(Box::new(event)));
    }
}
