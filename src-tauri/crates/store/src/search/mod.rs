//! The full-text index. Items join it in batches, apart from the writes that the user waits for.

mod words;

use coppice_api::finding::Hit;
use coppice_api::{ItemId, SessionKey};

use crate::{Db, Result, Tx};

/// Of each item.
const INDEXED_BYTES: u64 = 256 << 10;
/// Other writes wait behind a batch.
const BATCH_ITEMS: u32 = 500;
const BATCH_BYTES: usize = 256 << 10;

impl Db<'_> {
    fn searchable_text(&self, id: ItemId) -> Result<String> {
        let sql = "SELECT concat_ws(char(10), detail ->> '$.tool.title', detail ->> '$.notice.title',
                       detail ->> '$.approval.request.plan',
                       (SELECT group_concat(value ->> 'text', char(10)) FROM json_each(detail, '$.plan')),
                       (SELECT group_concat(value ->> 'patch', char(10)) FROM json_each(detail, '$.tool.diffs')))
                   FROM items WHERE id = ?1";
        let mut detail: String = self.first(sql, [id], |row| row.get(0))?.unwrap_or_default();
        detail.truncate(detail.floor_char_boundary(INDEXED_BYTES as usize));
        let (text, _) = self.text_between(id, 0, INDEXED_BYTES)?;
        Ok(if detail.is_empty() { text } else { detail + "\n" + &text })
    }

    pub fn has_unindexed_items(&self) -> Result<bool> {
        self.exists("SELECT 1 FROM items WHERE NOT indexed", [])
    }

    fn matching(&self, pattern: &str, within: Option<&SessionKey>, most: u32) -> Result<Vec<(ItemId, String)>> {
        let sql = "SELECT min(id), (SELECT max(id) FROM items WHERE session_key = ?1 AND hidden = 0)
                   FROM items WHERE session_key = ?1 AND hidden = 0";
        let span = within.map(|key| self.first(sql, [key.as_str()], |row| row.try_into())).transpose()?.flatten();
        let (first, last): (Option<ItemId>, Option<ItemId>) = span.unwrap_or((Some(0), Some(ItemId::MAX)));
        let sql = "SELECT id, session_key FROM search CROSS JOIN items ON id = search.rowid
                   WHERE search MATCH ?1 AND search.rowid BETWEEN ?2 AND ?3
                   AND NOT hidden AND session_key = coalesce(?4, session_key) ORDER BY search.rowid DESC LIMIT ?5";
        let key = within.map(SessionKey::as_str);
        self.all(sql, (pattern, first.unwrap_or(0), last.unwrap_or(0), key, most), |row| row.try_into())
    }

    /// Whole words are tried first, since they are found without reading all that starts with them.
    pub fn search(&self, query: &str, within: Option<&SessionKey>, most: u32) -> Result<Vec<Hit>> {
        let mut found = Vec::new();
        let mut patterns = vec![words::to_match(query, false), words::to_match(query, true)];
        patterns.dedup();
        for pattern in patterns.into_iter().flatten() {
            if found.len() < most as usize {
                found = self.matching(&pattern, within, most)?;
            }
        }
        let hit = |(item_id, key)| {
            Ok(Hit {
                session_key: SessionKey(key),
                item_id,
                snippet: words::snippet(&self.searchable_text(item_id)?, query),
            })
        };
        found.into_iter().map(hit).collect()
    }
}

impl Tx<'_> {
    /// Gives whether there may be more.
    pub fn index_some_items(&self) -> Result<bool> {
        let ids: Vec<ItemId> =
            self.all("SELECT id FROM items WHERE NOT indexed ORDER BY id LIMIT ?1", [BATCH_ITEMS], |row| row.get(0))?;
        let (mut texts, mut bytes) = (Vec::new(), 0);
        for id in &ids {
            let text = words::to_index(&self.searchable_text(*id)?);
            bytes += text.len();
            self.execute("UPDATE items SET indexed = 1 WHERE id = ?1", [id])?;
            texts.push((id, text));
            if bytes > BATCH_BYTES {
                break;
            }
        }
        // In one statement, since FTS5 writes a segment at the end of each.
        let sql = "REPLACE INTO search (rowid, words) SELECT value ->> 0, value ->> 1 FROM json_each(?1)";
        self.execute(sql, [crate::columns::Json(&texts)])?;
        Ok(bytes > BATCH_BYTES || ids.len() == BATCH_ITEMS as usize)
    }
}
