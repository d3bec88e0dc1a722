//! Unsent text, and the images that drafts and messages refer to.

use coppice_api::drafts::Draft;
use coppice_api::{Event, ImageId};
use rusqlite::Row;

use crate::columns::{Columns, Json};
use crate::{Db, Result, Tx};

fn draft_row(row: &Row) -> rusqlite::Result<Draft> {
    let mut columns = Columns::of(row);
    Ok(Draft {
        id: columns.get()?,
        text: columns.get()?,
        images: columns.json()?,
        failed_start: columns.optional_json()?,
    })
}

impl Db<'_> {
    pub fn drafts(&self) -> Result<Vec<Draft>> {
        self.all("SELECT id, text, images, failed_start FROM drafts ORDER BY rowid", [], draft_row)
    }

    pub fn draft(&self, id: &str) -> Result<Option<Draft>> {
        self.first("SELECT id, text, images, failed_start FROM drafts WHERE id = ?1", [id], draft_row)
    }

    /// The media type and the bytes.
    pub fn image(&self, id: &ImageId) -> Result<Option<(String, Vec<u8>)>> {
        self.first("SELECT media_type, data FROM images WHERE id = ?1", [id.as_str()], |row| row.try_into())
    }

    pub fn has_image(&self, id: &ImageId) -> Result<bool> {
        self.exists("SELECT 1 FROM images WHERE id = ?1", [id.as_str()])
    }
}

impl Tx<'_> {
    /// An empty draft is removed instead.
    pub fn set_draft(&self, draft: Draft) -> Result<()> {
        if draft.text.is_empty() && draft.images.is_empty() {
            return self.remove_draft(&draft.id);
        }
        let sql = "INSERT INTO drafts VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET text = ?2, images = ?3, failed_start = ?4";
        self.execute(sql, (&draft.id, &draft.text, Json(&draft.images), draft.failed_start.as_ref().map(Json)))?;
        self.record(Event::DraftChanged { draft });
        Ok(())
    }

    pub fn remove_draft(&self, id: &str) -> Result<()> {
        if self.execute("DELETE FROM drafts WHERE id = ?1", [id])? > 0 {
            self.record(Event::DraftRemoved { id: id.to_owned() });
        }
        Ok(())
    }

    pub fn add_image(&self, id: &ImageId, media_type: &str, data: &[u8]) -> Result<()> {
        self.execute("INSERT INTO images VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING", (id.as_str(), media_type, data))?;
        Ok(())
    }
}
