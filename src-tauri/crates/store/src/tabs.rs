//! The restore index. Nothing else decides whether a tab is visible.

use coppice_api::tabs::{Tab, Tabs};
use coppice_api::{Event, SessionKey};

use crate::{Db, Result, Tx};

impl Db<'_> {
    pub fn tabs(&self) -> Result<Tabs> {
        let sql = "SELECT session_key, nullif(pinned, 0) FROM tabs ORDER BY position";
        let tabs = self.all(sql, [], |row| Ok(Tab { session_key: SessionKey(row.get(0)?), pinned: row.get(1)? }))?;
        Ok(Tabs { tabs, selected: self.selected_tab()? })
    }

    pub fn has_tab(&self, key: &SessionKey) -> Result<bool> {
        self.exists("SELECT 1 FROM tabs WHERE session_key = ?1", [key.as_str()])
    }

    pub fn selected_tab(&self) -> Result<Option<SessionKey>> {
        self.first("SELECT session_key FROM tabs WHERE selected", [], |row| row.get(0).map(SessionKey))
    }
}

impl Tx<'_> {
    pub fn publish_tab(&self, key: &SessionKey) -> Result<()> {
        if self.execute("INSERT INTO tabs (session_key) VALUES (?1) ON CONFLICT DO NOTHING", [key.as_str()])? > 0 {
            self.record(Event::TabPublished { session_key: key.clone() });
        }
        Ok(())
    }

    /// Puts the open tabs in this order, with the pinned ones first.
    pub fn arrange_tabs(&self, mut tabs: Vec<Tab>) -> Result<()> {
        tabs.sort_by_key(|tab| tab.pinned.is_none());
        let sql = "UPDATE tabs SET position = (SELECT max(position) + 1 FROM tabs), pinned = ?2 WHERE session_key = ?1";
        for tab in &tabs {
            self.execute(sql, (tab.session_key.as_str(), tab.pinned.is_some()))?;
        }
        self.record(Event::TabsArranged { tabs });
        Ok(())
    }

    pub fn select_tab(&self, key: Option<&SessionKey>) -> Result<()> {
        let sql = "UPDATE tabs SET selected = NOT selected WHERE selected != (session_key IS ?1)";
        if self.execute(sql, [key.map(SessionKey::as_str)])? > 0 {
            self.record(Event::TabSelected { session_key: key.cloned() });
        }
        Ok(())
    }

    /// Hides the tab and then retires it, in one commit, so that no crash can bring it back.
    /// If it was selected, its right-hand neighbour takes over, or else its left.
    pub fn close_tab(&self, key: &SessionKey) -> Result<()> {
        if self.selected_tab()?.as_ref() == Some(key) {
            let sql = "SELECT other.session_key FROM tabs AS other, tabs AS closing
                       WHERE closing.session_key = ?1 AND other.position != closing.position
                       ORDER BY other.position < closing.position, abs(other.position - closing.position) LIMIT 1";
            self.select_tab(self.first(sql, [key.as_str()], |row| row.get(0).map(SessionKey))?.as_ref())?;
        }
        if self.execute("DELETE FROM tabs WHERE session_key = ?1", [key.as_str()])? > 0 {
            self.record(Event::TabHidden { session_key: key.clone() });
            self.record(Event::TabRetired { session_key: key.clone() });
        }
        Ok(())
    }
}
