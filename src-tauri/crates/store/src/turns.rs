//! Messages from the queue to their end.

use coppice_api::chat::{QueuedMessage, TurnStatus};
use coppice_api::{Event, ImageId, Problem, RunId, SessionKey};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Row, ToSql, params};

use crate::columns::{Columns, Json};
use crate::{Db, Result, StoreError, Tx};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnState {
    Queued,
    /// Stored before the agent is written to, so that a crash can never send it twice.
    Sending,
    /// The agent has accepted it.
    Running,
    Ended(TurnStatus),
}

impl TurnState {
    fn may_become(self, next: Self) -> bool {
        use TurnState::{Ended, Queued, Running, Sending};
        matches!((self, next), (Queued, Sending) | (Sending, Queued | Running) | (Queued | Sending | Running, Ended(_)))
    }
}

impl ToSql for TurnState {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Queued => "queued".to_sql(assign),
            Self::Sending => "sending".to_sql(assign),
            Self::Running => "running".to_sql(assign),
            Self::Ended(status) => status.to_string().to_sql(assign),
        }
    }
}

impl FromSql for TurnState {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(match value.as_str()? {
            "queued" => Self::Queued,
            "sending" => Self::Sending,
            "running" => Self::Running,
            status => Self::Ended(status.parse().map_err(FromSqlError::other)?),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub run_id: RunId,
    pub session_key: SessionKey,
    pub state: TurnState,
    /// Empty for a turn that the agent began.
    pub message: String,
    pub images: Vec<ImageId>,
    pub notify: bool,
    pub problem: Option<Problem>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT run_id, session_key, state, message, images, notify, problem FROM turns WHERE ", $rest)
    };
}

fn turn_row(row: &Row) -> rusqlite::Result<Turn> {
    let mut columns = Columns::of(row);
    Ok(Turn {
        run_id: RunId(columns.get()?),
        session_key: SessionKey(columns.get()?),
        state: columns.get()?,
        message: columns.get()?,
        images: columns.json()?,
        notify: columns.get()?,
        problem: columns.optional_json()?,
    })
}

impl Db<'_> {
    pub fn turn(&self, run_id: &RunId) -> Result<Turn> {
        self.first(select!("run_id = ?1"), [run_id.as_str()], turn_row)?
            .ok_or_else(|| StoreError::NoTurn(run_id.clone()))
    }

    pub fn turn_by_idempotency_key(&self, key: &SessionKey, idempotency_key: &str) -> Result<Option<Turn>> {
        self.first(select!("session_key = ?1 AND idempotency_key = ?2"), (key.as_str(), idempotency_key), turn_row)
    }

    /// The turn under way, with any messages that were steered into it.
    pub fn live_turns(&self, key: &SessionKey) -> Result<Vec<Turn>> {
        self.all(
            select!("session_key = ?1 AND state IN ('sending', 'running') ORDER BY +rowid"),
            [key.as_str()],
            turn_row,
        )
    }

    pub fn queued_turns(&self, key: &SessionKey) -> Result<Vec<Turn>> {
        self.all(select!("session_key = ?1 AND state = 'queued' ORDER BY position"), [key.as_str()], turn_row)
    }

    pub fn next_queued_turn(&self, key: &SessionKey) -> Result<Option<Turn>> {
        self.first(select!("session_key = ?1 AND state = 'queued' ORDER BY position LIMIT 1"), [key.as_str()], turn_row)
    }

    pub fn first_turn(&self, key: &SessionKey) -> Result<Option<Turn>> {
        let sql = select!(
            "run_id = (SELECT run_id FROM items WHERE session_key = ?1 AND hidden = 0 AND kind = 'user' ORDER BY id LIMIT 1)"
        );
        self.first(sql, [key.as_str()], turn_row)
    }

    /// The latest messages to a session, or else the first of each of the latest sessions that the user started.
    pub fn prompts(&self, key: Option<&SessionKey>) -> Result<Vec<String>> {
        let sql = match key {
            Some(_) => {
                "SELECT message FROM turns WHERE session_key = ?1 AND octet_length(message) BETWEEN 1 AND 16384
                        ORDER BY rowid DESC LIMIT 100"
            }
            None => {
                "SELECT message FROM sessions CROSS JOIN turns
                     ON turns.rowid = (SELECT min(rowid) FROM turns WHERE session_key = key)
                     WHERE parent_key IS ?1 AND octet_length(message) BETWEEN 1 AND 16384
                     AND key NOT IN (SELECT holder FROM dispatches WHERE holder IS NOT NULL)
                     ORDER BY sessions.rowid DESC LIMIT 100"
            }
        };
        self.all(sql, [key.map(SessionKey::as_str)], |row| row.get(0))
    }

    /// The turn of the user's latest message in the transcript.
    pub fn last_sent_turn(&self, key: &SessionKey) -> Result<Option<Turn>> {
        let sql = select!(
            "run_id = (SELECT run_id FROM items WHERE session_key = ?1 AND hidden = 0 AND kind = 'user'
                       ORDER BY id DESC LIMIT 1)"
        );
        self.first(sql, [key.as_str()], turn_row)
    }

    /// The turn that last added to the transcript, whoever began it.
    pub fn latest_turn(&self, key: &SessionKey) -> Result<Option<Turn>> {
        let sql = select!(
            "run_id = (SELECT run_id FROM items WHERE session_key = ?1 AND hidden = 0 AND run_id IS NOT NULL
                       ORDER BY id DESC LIMIT 1)"
        );
        self.first(sql, [key.as_str()], turn_row)
    }

    pub fn was_accepted(&self, run_id: &RunId) -> Result<bool> {
        self.exists("SELECT 1 FROM turns WHERE run_id = ?1 AND accepted", [run_id.as_str()])
    }

    pub fn queue(&self, key: &SessionKey) -> Result<Vec<QueuedMessage>> {
        let shown = |turn: Turn| QueuedMessage { run_id: turn.run_id, message: turn.message, images: turn.images };
        Ok(self.queued_turns(key)?.into_iter().map(shown).collect())
    }
}

impl Tx<'_> {
    /// A queued turn goes last; call [`Tx::announce_queue`] once the queue has settled.
    pub fn add_turn(&self, turn: &Turn, idempotency_key: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO turns (run_id, session_key, state, message, images, notify, idempotency_key, position)
                   SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, coalesce(max(position), 0) + 1
                   FROM turns WHERE session_key = ?2 AND state = 'queued'";
        let Turn { run_id, session_key, state, message, images, notify, .. } = turn;
        self.execute(
            sql,
            params![run_id.as_str(), session_key.as_str(), state, message, Json(images), notify, idempotency_key],
        )?;
        Ok(())
    }

    /// Gives `false`, and changes nothing, if the turn's state does not lead to `next`.
    pub fn advance_turn(&self, run_id: &RunId, next: TurnState, problem: Option<&Problem>) -> Result<bool> {
        let Turn { run_id, session_key, state, .. } = self.turn(run_id)?;
        if !state.may_become(next) {
            return Ok(false);
        }
        self.execute(
            "UPDATE turns SET state = ?2, problem = ?3, accepted = accepted OR ?2 IN ('running', 'ok') WHERE run_id = ?1",
            (run_id.as_str(), next, problem.map(Json)),
        )?;
        match next {
            TurnState::Queued | TurnState::Sending => {}
            TurnState::Running => self.record(Event::TurnStarted { session_key, run_id }),
            TurnState::Ended(status) => {
                self.record(Event::TurnEnded { session_key, run_id, status, problem: problem.cloned() });
            }
        }
        Ok(true)
    }

    pub fn move_turn_to_front(&self, turn: &Turn) -> Result<()> {
        let sql = "UPDATE turns SET position =
                       (SELECT coalesce(min(position), 0) - 1 FROM turns WHERE session_key = ?2 AND state = 'queued')
                   WHERE run_id = ?1";
        self.execute(sql, (turn.run_id.as_str(), turn.session_key.as_str()))?;
        Ok(())
    }

    pub fn reword_turn(&self, run_id: &RunId, message: &str) -> Result<()> {
        self.execute("UPDATE turns SET message = ?2 WHERE run_id = ?1", (run_id.as_str(), message))?;
        Ok(())
    }

    pub fn announce_queue(&self, key: &SessionKey) -> Result<()> {
        self.record(Event::QueueChanged { session_key: key.clone(), queue: self.queue(key)? });
        Ok(())
    }
}
