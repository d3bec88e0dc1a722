use coppice_api::orchestration::{Mail, OrchestrationEvent};
use coppice_api::{GraphId, MailId, RunId, SessionKey};
use rusqlite::{Params, Row};
use serde::{Deserialize, Serialize};

use crate::columns::{Json, json_row};
use crate::{Db, Result, StoreError, Tx};

const PAGE: u32 = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredMail {
    pub record: Mail,
    /// The turn that last carried it. If it is pending again, that turn was cut off.
    pub turn: Option<RunId>,
}

/// Mail waits while its run is paused.
macro_rules! deliverable {
    ($columns:literal, $rest:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM mail INDEXED BY mail_pending LEFT JOIN runs ON runs.id = mail.run
              WHERE pending AND runs.status IS NOT 'paused' ",
            $rest
        )
    };
}

fn record_row(row: &Row) -> rusqlite::Result<Mail> {
    Ok(json_row::<StoredMail>(row)?.record)
}

impl Db<'_> {
    pub fn mail(&self, id: &MailId) -> Result<StoredMail> {
        self.first("SELECT mail FROM mail WHERE id = ?1", [id.as_str()], json_row)?
            .ok_or_else(|| StoreError::NoMail(id.clone()))
    }

    fn latest_mail(&self, sql: &str, params: impl Params) -> Result<Vec<Mail>> {
        let mut page = self.all(sql, params, record_row)?;
        page.reverse();
        Ok(page)
    }

    pub fn mail_for(&self, handle: &str) -> Result<Vec<Mail>> {
        self.latest_mail("SELECT mail FROM mail WHERE recipient = ?1 ORDER BY rowid DESC LIMIT ?2", (handle, PAGE))
    }

    pub fn mail_of_run(&self, run: &GraphId, before: Option<&MailId>) -> Result<Vec<Mail>> {
        let sql = "SELECT mail FROM mail WHERE run = ?1
                   AND rowid < coalesce((SELECT rowid FROM mail WHERE id = ?2), 1 << 62) ORDER BY rowid DESC LIMIT ?3";
        self.latest_mail(sql, (run.as_str(), before.map(MailId::as_str), PAGE))
    }

    pub fn mail_of_turn(&self, turn: &RunId) -> Result<Vec<StoredMail>> {
        self.all("SELECT mail FROM mail WHERE turn = ?1 ORDER BY rowid", [turn.as_str()], json_row)
    }

    pub fn pending_mail(&self) -> Result<Vec<StoredMail>> {
        self.all("SELECT mail FROM mail INDEXED BY mail_pending WHERE pending", [], json_row)
    }

    pub fn pending_mail_for(&self, handle: &str) -> Result<Vec<StoredMail>> {
        self.all("SELECT mail FROM mail INDEXED BY mail_pending WHERE pending AND recipient = ?1", [handle], json_row)
    }

    pub fn count_pending_mail(&self, handle: &str) -> Result<u32> {
        let sql = "SELECT count(*) FROM mail INDEXED BY mail_pending WHERE pending AND recipient = ?1";
        Ok(self.first(sql, [handle], |row| row.get(0))?.unwrap_or(0))
    }

    /// Oldest first.
    pub fn deliverable_mail(&self, key: &SessionKey, limit: u32) -> Result<Vec<StoredMail>> {
        self.all(
            deliverable!("mail", "AND recipient = ?1 ORDER BY mail.rowid LIMIT ?2"),
            (key.as_str(), limit),
            json_row,
        )
    }

    /// With `fresh`, only mail that no turn has carried counts.
    pub fn has_deliverable_mail(&self, key: &SessionKey, fresh: bool) -> Result<bool> {
        self.exists(deliverable!("1", "AND recipient = ?1 AND NOT (?2 AND turn IS NOT NULL)"), (key.as_str(), fresh))
    }

    /// What waits, and what is in a turn that the agent has yet to accept. Oldest first.
    pub fn unaccepted_mail(&self, key: &SessionKey) -> Result<Vec<MailId>> {
        let sql = "SELECT id, rowid FROM mail INDEXED BY mail_pending WHERE pending AND recipient = ?1
                   UNION SELECT id, mail.rowid FROM turns CROSS JOIN mail ON turn = run_id
                   WHERE session_key = ?1 AND state = 'sending' ORDER BY 2";
        self.all(sql, [key.as_str()], |row| row.get(0).map(MailId))
    }

    pub fn sessions_with_mail(&self) -> Result<Vec<SessionKey>> {
        self.all(deliverable!("DISTINCT recipient", ""), [], |row| row.get(0).map(SessionKey))
    }

    pub fn open_questions(&self) -> Result<Vec<Mail>> {
        self.all("SELECT mail FROM mail INDEXED BY mail_open WHERE open ORDER BY rowid", [], record_row)
    }

    pub fn open_questions_from(&self, handle: &str) -> Result<Vec<StoredMail>> {
        self.all("SELECT mail FROM mail WHERE open AND sender = ?1", [handle], json_row)
    }
}

impl Tx<'_> {
    pub fn save_mail(&self, stored: &StoredMail) -> Result<()> {
        let Mail { id, run, .. } = &stored.record;
        let sql = "INSERT INTO mail (id, run, mail) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET mail = ?3";
        self.execute(sql, (id.as_str(), run.as_ref().map(GraphId::as_str), Json(stored)))?;
        self.record_orchestration(OrchestrationEvent::MailChanged { mail: stored.record.clone() });
        Ok(())
    }
}
