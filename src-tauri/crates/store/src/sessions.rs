use std::collections::HashSet;
use std::path::PathBuf;

use coppice_api::agents::{AgentOptions, Model};
use coppice_api::sessions::{Session, SessionStatus, SessionWorktree, StartStage};
use coppice_api::{Event, LoopId, SessionKey, WorktreeId};
use rusqlite::{Row, params};

use crate::checkpoints::Thread;
use crate::columns::{Columns, Json, Text, Word, json_row};
use crate::{Db, Result, StoreError, Tx};

/// A session, with what only the engine needs to know of it.
#[derive(Clone, PartialEq)]
pub struct StoredSession {
    pub session: Session,
    pub titled: bool,
    pub start_stage: Option<StartStage>,
    pub chosen_cwd: PathBuf,
    pub conversation: Option<String>,
    pub thread: Thread,
    pub earlier_cost: f64,
}

macro_rules! columns {
    () => {
        "project_root, key, agent_id, title, status, cwd, worktree_id, worktree_branch, parent_key, loop_id, comparison,
         model, permission_mode, activity, problem, unread, usage, created_at, updated_at, archived_at,
         titled, start_stage, chosen_cwd, conversation, thread, earlier_cost"
    };
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT ", columns!(), " FROM sessions ", $rest)
    };
}

fn read_session(columns: &mut Columns) -> rusqlite::Result<Session> {
    let project_root = columns.path()?;
    Ok(Session {
        key: SessionKey(columns.get()?),
        agent_id: columns.get()?,
        title: columns.get()?,
        status: columns.word()?,
        spawned_cwd: columns.path()?,
        worktree: Option::zip(columns.get()?, columns.get()?).map(|(id, branch)| SessionWorktree {
            id: WorktreeId(id),
            branch,
            repo_root: project_root.clone(),
        }),
        project_root,
        parent_key: columns.get::<Option<String>>()?.map(SessionKey),
        loop_id: columns.get::<Option<String>>()?.map(LoopId),
        comparison: columns.get()?,
        model: columns.get()?,
        permission_mode: columns.word()?,
        activity: columns.optional_json()?,
        problem: columns.optional_json()?,
        unread: columns.get()?,
        usage: columns.json()?,
        created_at: columns.get()?,
        updated_at: columns.get()?,
        archived_at: columns.get()?,
    })
}

fn session_row(row: &Row) -> rusqlite::Result<Session> {
    read_session(&mut Columns::of(row))
}

fn stored_row(row: &Row) -> rusqlite::Result<StoredSession> {
    let mut columns = Columns::of(row);
    Ok(StoredSession {
        session: read_session(&mut columns)?,
        titled: columns.get()?,
        start_stage: columns.get::<Option<Word<_>>>()?.map(|word| word.0),
        chosen_cwd: columns.path()?,
        conversation: columns.get()?,
        thread: columns.json()?,
        earlier_cost: columns.get()?,
    })
}

impl Db<'_> {
    pub fn stored_session(&self, key: &SessionKey) -> Result<StoredSession> {
        self.first(select!("WHERE key = ?1"), [key.as_str()], stored_row)?
            .ok_or_else(|| StoreError::NoSession(key.clone()))
    }

    pub fn session(&self, key: &SessionKey) -> Result<Session> {
        Ok(self.stored_session(key)?.session)
    }

    pub fn live_sessions(&self) -> Result<Vec<Session>> {
        self.all(select!("WHERE archived_at IS NULL ORDER BY created_at, rowid"), [], session_row)
    }

    pub fn archived_sessions(&self) -> Result<Vec<Session>> {
        self.all(select!("WHERE archived_at IS NOT NULL ORDER BY created_at, rowid"), [], session_row)
    }

    /// Archived ones too.
    pub fn sessions_in_worktree(&self, id: &WorktreeId) -> Result<Vec<Session>> {
        self.all(select!("WHERE worktree_id = ?1 ORDER BY rowid"), [id.as_str()], session_row)
    }

    /// A session and all its descendants, parents first.
    pub fn session_family(&self, key: &SessionKey) -> Result<Vec<Session>> {
        let mut family = vec![self.session(key)?];
        let mut next = 0;
        while let Some(parent) = family.get(next) {
            family.extend(self.all(
                select!("WHERE parent_key = ?1 ORDER BY rowid"),
                [parent.key.as_str()],
                session_row,
            )?);
            next += 1;
        }
        Ok(family)
    }

    /// The agents' own ids of all that sessions have, or have had before a rewind.
    pub fn conversations(&self) -> Result<HashSet<String>> {
        let sql =
            "SELECT conversation FROM sessions UNION SELECT saved ->> '$.standing.bookmark.conversation' FROM rewinds";
        Ok(self.all(sql, [], |row| row.get::<_, Option<String>>(0))?.into_iter().flatten().collect())
    }

    pub fn is_starting(&self, key: &SessionKey) -> Result<bool> {
        self.exists("SELECT 1 FROM sessions WHERE key = ?1 AND start_stage IS NOT NULL", [key.as_str()])
    }

    /// Those whose worktree is in the archive.
    pub fn live_sessions_without_worktree(&self) -> Result<Vec<SessionKey>> {
        let sql = "SELECT key FROM sessions JOIN worktrees ON worktrees.id = worktree_id
                   WHERE archived_at IS NULL AND stage IN ('archived', 'purged')";
        self.all(sql, [], |row| row.get(0).map(SessionKey))
    }

    /// The sessions whose state claims that something is running.
    pub fn unsettled_sessions(&self) -> Result<Vec<StoredSession>> {
        let sql = "SELECT key FROM sessions WHERE status IN ('starting', 'working', 'waiting') OR activity IS NOT NULL
                   UNION SELECT session_key FROM items WHERE open";
        self.all(sql, [], |row| row.get(0).map(SessionKey))?.iter().map(|key| self.stored_session(key)).collect()
    }

    pub fn session_options(&self, key: &SessionKey) -> Result<AgentOptions> {
        let sql = "SELECT options FROM session_options WHERE session_key = ?1";
        Ok(self.first(sql, [key.as_str()], json_row)?.unwrap_or_default())
    }

    pub fn agent_models(&self, agent_id: &str) -> Result<Vec<Model>> {
        Ok(self.first("SELECT models FROM agent_models WHERE agent_id = ?1", [agent_id], json_row)?.unwrap_or_default())
    }

    /// The one place that decides a session's status.
    fn derive_status(&self, stored: &StoredSession) -> Result<SessionStatus> {
        let key = &stored.session.key;
        Ok(if self.has_waiting_approval(key)? {
            SessionStatus::Waiting
        } else if stored.start_stage.is_some() {
            SessionStatus::Starting
        } else if !self.live_turns(key)?.is_empty() {
            SessionStatus::Working
        } else if stored.session.problem.is_some() {
            SessionStatus::Failed
        } else {
            SessionStatus::Idle
        })
    }
}

impl Tx<'_> {
    fn save_session(&self, stored: &StoredSession) -> Result<()> {
        let StoredSession { session, .. } = stored;
        let worktree = session.worktree.as_ref();
        let values = params![
            Text(&session.project_root),
            session.key.as_str(),
            session.agent_id,
            session.title,
            Word(session.status),
            Text(&session.spawned_cwd),
            worktree.map(|worktree| worktree.id.as_str()),
            worktree.map(|worktree| &worktree.branch),
            session.parent_key.as_ref().map(SessionKey::as_str),
            session.loop_id.as_ref().map(LoopId::as_str),
            session.comparison,
            session.model,
            Word(session.permission_mode),
            session.activity.as_ref().map(Json),
            session.problem.as_ref().map(Json),
            session.unread,
            Json(&session.usage),
            session.created_at,
            session.updated_at,
            session.archived_at,
            stored.titled,
            stored.start_stage.map(Word),
            Text(&stored.chosen_cwd),
            stored.conversation,
            Json(&stored.thread),
            stored.earlier_cost,
        ];
        macro_rules! values {
            () => {
                "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12,
                  ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25, ?26)"
            };
        }
        // Not REPLACE, which would cascade to the transcript.
        let sql = concat!(
            "INSERT INTO sessions (",
            columns!(),
            ") VALUES ",
            values!(),
            " ON CONFLICT (key) DO UPDATE SET (",
            columns!(),
            ") = ",
            values!()
        );
        self.execute(sql, values)?;
        Ok(())
    }

    pub fn add_session(&self, stored: &StoredSession) -> Result<()> {
        self.save_session(stored)?;
        self.record(Event::SessionChanged { session: Box::new(stored.session.clone()) });
        Ok(())
    }

    /// Applies `change`, derives the status afresh, and announces the session if clients would see a difference.
    pub fn update_session(&self, key: &SessionKey, change: impl FnOnce(&mut StoredSession)) -> Result<Session> {
        let before = self.stored_session(key)?;
        let mut stored = before.clone();
        change(&mut stored);
        stored.session.status = self.derive_status(&stored)?;
        if stored.session.status != before.session.status {
            stored.session.updated_at = coppice_api::now();
        }
        if stored != before {
            self.save_session(&stored)?;
        }
        if stored.session != before.session {
            self.record(Event::SessionChanged { session: Box::new(stored.session.clone()) });
        }
        Ok(stored.session)
    }

    /// Removes a session with its turns and transcript. Its tab must be gone.
    pub fn erase_session(&self, key: &SessionKey) -> Result<()> {
        self.execute("DELETE FROM sessions WHERE key = ?1", [key.as_str()])?;
        Ok(())
    }

    pub fn set_session_options(&self, key: &SessionKey, options: AgentOptions) -> Result<()> {
        if self.session_options(key)? == options {
            return Ok(());
        }
        self.execute("REPLACE INTO session_options VALUES (?1, ?2)", (key.as_str(), Json(&options)))?;
        if !options.models.is_empty() {
            let sql = "REPLACE INTO agent_models SELECT agent_id, ?2 FROM sessions WHERE key = ?1";
            self.execute(sql, (key.as_str(), Json(&options.models)))?;
        }
        self.record(Event::SessionOptions { session_key: key.clone(), options });
        Ok(())
    }
}
