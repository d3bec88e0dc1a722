//! The transcript. An item carries only the start of a long text, and the rest is read on request.

use coppice_api::chat::{History, ItemText};
use coppice_api::notices::Notice;
use coppice_api::transcript::{Item, ItemDetail, ItemKind, ItemNotice, ToolStatus};
use coppice_api::{Event, ItemId, RunId, SessionKey};
use rusqlite::{Row, params};

use crate::columns::{Columns, Json, Word};
use crate::{Db, Result, StoreError, Tx};

const PIECE_BYTES: usize = 256 << 10;
/// A piece grows in place up to this size, which bounds both the rewrite and the number of rows.
const GROWING_PIECE_BYTES: i64 = 2 << 10;
const PAGE_BYTES: usize = 4 << 20;

fn carried_bytes(kind: ItemKind) -> u64 {
    match kind {
        ItemKind::Tool | ItemKind::Notice => 8 << 10,
        _ => 256 << 10,
    }
}

fn is_open(detail: &ItemDetail) -> bool {
    detail.tool.as_ref().is_some_and(|tool| tool.status == ToolStatus::Running)
        || detail.approval.as_ref().is_some_and(|approval| approval.outcome.is_none())
}

pub struct NewItem {
    pub kind: ItemKind,
    pub run_id: Option<RunId>,
    pub text: String,
    pub detail: ItemDetail,
}

impl NewItem {
    pub fn notice(notice: Notice, run_id: Option<RunId>) -> Self {
        let Notice { title, message, variant, action, .. } = notice;
        let notice = Some(ItemNotice { title, variant, action, raw: false });
        Self { kind: ItemKind::Notice, run_id, text: message, detail: ItemDetail { notice, ..Default::default() } }
    }
}

/// An item whose text is not yet read.
struct Bare {
    item: Item,
    session_key: SessionKey,
    text_bytes: u64,
    detail_bytes: usize,
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, kind, run_id, created_at, detail, session_key, text_bytes, octet_length(detail) FROM items WHERE ",
            $rest
        )
    };
}

fn bare_row(row: &Row) -> rusqlite::Result<Bare> {
    let mut columns = Columns::of(row);
    let item = Item {
        id: columns.get()?,
        kind: columns.word()?,
        run_id: columns.get::<Option<String>>()?.map(RunId),
        created_at: columns.get()?,
        detail: columns.json()?,
        text: None,
        text_bytes: None,
    };
    Ok(Bare {
        item,
        session_key: SessionKey(columns.get()?),
        text_bytes: columns.get::<i64>()? as u64,
        detail_bytes: columns.get::<i64>()? as usize,
    })
}

impl Db<'_> {
    pub fn history(&self, key: &SessionKey, before: Option<ItemId>, limit: usize) -> Result<History> {
        let mut statement =
            self.sql.prepare_cached(select!("session_key = ?1 AND hidden = 0 AND id < ?2 ORDER BY id DESC"))?;
        let mut rows = statement.query_map((key.as_str(), before.unwrap_or(ItemId::MAX)), bare_row)?;
        let (mut items, mut bytes) = (Vec::new(), 0);
        while items.len() < limit && bytes < PAGE_BYTES {
            let Some(bare) = rows.next().transpose()? else { break };
            bytes += bare.detail_bytes + bare.text_bytes.min(carried_bytes(bare.item.kind)) as usize;
            items.push(self.with_text(bare)?);
        }
        items.reverse();
        Ok(History { items, more: rows.next().is_some(), seq: self.seq()? })
    }

    pub fn item_text(&self, id: ItemId, offset: u64) -> Result<ItemText> {
        let total = self.bare_item(id)?.text_bytes;
        let (text, end) = self.text_between(id, offset.min(total), PIECE_BYTES as u64)?;
        Ok(ItemText { text, next: Some(end).filter(|end| *end < total) })
    }

    /// The whole of the agent's last message, unless it has been sent one since.
    pub fn final_message(&self, key: &SessionKey) -> Result<Option<String>> {
        let sql = select!("session_key = ?1 AND hidden = 0 AND kind IN ('user', 'assistant') ORDER BY id DESC LIMIT 1");
        let last = self.first(sql, [key.as_str()], bare_row)?.filter(|bare| bare.item.kind == ItemKind::Assistant);
        last.map(|bare| self.whole_text(bare.item.id)).transpose()
    }

    pub fn whole_text(&self, id: ItemId) -> Result<String> {
        Ok(self.text_between(id, 0, self.bare_item(id)?.text_bytes)?.0)
    }

    /// Whether the agent has said nothing since it last called a tool.
    pub fn ends_with_tool(&self, key: &SessionKey) -> Result<bool> {
        let sql = select!("session_key = ?1 AND hidden = 0 AND kind IN ('tool', 'assistant') ORDER BY id DESC LIMIT 1");
        Ok(self.first(sql, [key.as_str()], bare_row)?.is_some_and(|bare| bare.item.kind == ItemKind::Tool))
    }

    /// Running tools and waiting approvals, without their text.
    pub fn open_items(&self, key: &SessionKey) -> Result<Vec<Item>> {
        self.all(select!("session_key = ?1 AND open ORDER BY id"), [key.as_str()], |row| Ok(bare_row(row)?.item))
    }

    fn bare_item(&self, id: ItemId) -> Result<Bare> {
        self.first(select!("id = ?1"), [id], bare_row)?.ok_or(StoreError::NoItem(id))
    }

    fn with_text(&self, Bare { mut item, text_bytes, .. }: Bare) -> Result<Item> {
        if text_bytes > 0 {
            let (text, end) = self.text_between(item.id, 0, carried_bytes(item.kind))?;
            item.text = Some(text);
            item.text_bytes = Some(text_bytes).filter(|total| *total > end);
        }
        Ok(item)
    }

    /// The whole characters within `length` bytes of `from`, and the offset after them.
    pub(crate) fn text_between(&self, id: ItemId, from: u64, length: u64) -> Result<(String, u64)> {
        let sql = "SELECT start, text FROM item_text WHERE item_id = ?1 AND start < ?3
                   AND start >= (SELECT max(start) FROM item_text WHERE item_id = ?1 AND start <= ?2) ORDER BY start";
        let (mut text, mut end) = (String::new(), from);
        self.all(sql, (id, from as i64, (from + length) as i64), |row| {
            let (start, piece) = (row.get::<_, i64>(0)? as u64, row.get_ref(1)?.as_str()?);
            let boundary = |offset: u64| piece.floor_char_boundary(offset.saturating_sub(start) as usize);
            text.push_str(&piece[boundary(from)..boundary(from + length)]);
            end = start + boundary(from + length) as u64;
            Ok(())
        })?;
        Ok((text, end))
    }
}

impl Tx<'_> {
    pub fn add_item(&self, key: &SessionKey, new: NewItem) -> Result<ItemId> {
        let id = self.insert_item(key, new)?;
        self.announce_item(id)?;
        Ok(id)
    }

    /// One event stands for them all.
    pub fn import_items(&self, key: &SessionKey, mut items: impl Iterator<Item = NewItem>) -> Result<()> {
        items.try_for_each(|item| self.insert_item(key, item).map(drop))?;
        self.record(Event::ChatReplaced { session_key: key.clone() });
        Ok(())
    }

    fn insert_item(&self, key: &SessionKey, new: NewItem) -> Result<ItemId> {
        let NewItem { kind, run_id, text, detail } = new;
        let sql = "INSERT INTO items (session_key, run_id, kind, text_bytes, open, created_at, detail)
                   VALUES (?1, ?2, ?3, 0, ?4, ?5, ?6)";
        let run_id = run_id.as_ref().map(RunId::as_str);
        self.execute(
            sql,
            params![key.as_str(), run_id, Word(kind), is_open(&detail), coppice_api::now(), Json(&detail)],
        )?;
        let id = self.sql.last_insert_rowid();
        self.store_text(id, 0, &text)?;
        Ok(id)
    }

    /// Replaces an item's detail, and its text if one is given.
    pub fn replace_item(&self, id: ItemId, detail: &ItemDetail, text: Option<&str>) -> Result<()> {
        self.execute(
            "UPDATE items SET detail = ?2, open = ?3, indexed = 0 WHERE id = ?1",
            (id, Json(detail), is_open(detail)),
        )?;
        if let Some(text) = text {
            self.execute("DELETE FROM item_text WHERE item_id = ?1", [id])?;
            self.store_text(id, 0, text)?;
        }
        self.announce_item(id)
    }

    pub fn append_to_item(&self, id: ItemId, text: &str) -> Result<()> {
        let sql = "SELECT session_key, kind, text_bytes FROM items WHERE id = ?1";
        let found = self.first(sql, [id], |row| {
            let mut columns = Columns::of(row);
            Ok((SessionKey(columns.get()?), columns.word()?, columns.get::<i64>()? as u64))
        })?;
        let (session_key, kind, before) = found.ok_or(StoreError::NoItem(id))?;
        let total = self.store_text(id, before, text)?;
        let room = carried_bytes(kind).saturating_sub(before) as usize;
        self.record(Event::ItemAppended {
            session_key,
            item_id: id,
            text: text[..text.floor_char_boundary(room)].to_owned(),
            text_bytes: Some(total).filter(|total| *total > carried_bytes(kind)),
        });
        Ok(())
    }

    /// Marks the session's running tools as cancelled, except those that `keep` names.
    pub fn cancel_running_tools(&self, key: &SessionKey, keep: impl Fn(&Item) -> bool) -> Result<()> {
        for Item { id, mut detail, .. } in self.open_items(key)?.into_iter().filter(|item| !keep(item)) {
            if let Some(tool) = &mut detail.tool {
                tool.status = ToolStatus::Cancelled;
                self.replace_item(id, &detail, None)?;
            }
        }
        Ok(())
    }

    /// Stores `text` after the first `start` bytes, and gives the new size.
    fn store_text(&self, id: ItemId, mut start: u64, mut text: &str) -> Result<u64> {
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
            let grow = "UPDATE item_text SET text = text || ?2 WHERE item_id = ?1 AND octet_length(text) < ?3
                        AND start = (SELECT max(start) FROM item_text WHERE item_id = ?1)";
            if start == 0 || self.execute(grow, (id, piece, GROWING_PIECE_BYTES))? == 0 {
                self.execute("INSERT INTO item_text VALUES (?1, ?2, ?3)", (id, start as i64, piece))?;
            }
            start += piece.len() as u64;
            text = rest;
        }
        self.execute("UPDATE items SET text_bytes = ?2, indexed = 0 WHERE id = ?1", (id, start as i64))?;
        Ok(start)
    }

    fn announce_item(&self, id: ItemId) -> Result<()> {
        let bare = self.bare_item(id)?;
        self.record(Event::ItemChanged {
            session_key: bare.session_key.clone(),
            item: Box::new(self.with_text(bare)?),
        });
        Ok(())
    }
}
