use coppice_api::Event;
use coppice_api::notices::Notice;

use crate::columns::{Json, json_row};
use crate::{Db, Result, Tx};

const NOTICES_KEPT: i64 = 200;

impl Db<'_> {
    pub fn notices(&self) -> Result<Vec<Notice>> {
        self.all("SELECT notice FROM notices ORDER BY id", [], json_row)
    }
}

impl Tx<'_> {
    pub fn post_notice(&self, notice: Notice) -> Result<()> {
        self.execute("INSERT INTO notices (notice) VALUES (?1)", [Json(&notice)])?;
        self.execute("DELETE FROM notices WHERE id <= last_insert_rowid() - ?1", [NOTICES_KEPT])?;
        self.record(Event::NoticePosted { notice });
        Ok(())
    }
}
