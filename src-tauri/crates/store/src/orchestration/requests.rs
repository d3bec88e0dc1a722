use coppice_api::{ApiResult, Millis, now};
use serde_json::value::RawValue;

use crate::columns::{Columns, Json};
use crate::{Db, Result, Tx};

const KEPT: Millis = 30 * 24 * 3600 * 1000;

pub struct StoredAnswer {
    /// Of the method and its parameters.
    pub digest: String,
    pub answer: ApiResult<Box<RawValue>>,
}

impl Db<'_> {
    pub fn answer_to(&self, request: &str) -> Result<Option<StoredAnswer>> {
        self.first("SELECT digest, answer FROM requests WHERE id = ?1", [request], |row| {
            let mut columns = Columns::of(row);
            Ok(StoredAnswer { digest: columns.get()?, answer: columns.json()? })
        })
    }
}

impl Tx<'_> {
    pub fn save_answer(&self, request: &str, StoredAnswer { digest, answer }: &StoredAnswer) -> Result<()> {
        self.execute("REPLACE INTO requests VALUES (?1, ?2, ?3, ?4)", (request, digest, Json(answer), now()))?;
        self.execute("DELETE FROM requests WHERE answered_at < ?1", [now() - KEPT])?;
        Ok(())
    }
}
