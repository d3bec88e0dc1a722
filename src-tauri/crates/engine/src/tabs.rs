use coppice_api::tabs::*;
use coppice_api::{ApiError, ApiResult, Code, Empty, Event, Handle, SessionKey};

use crate::Call;
use crate::sessions::live_session;

fn no_tab(key: &SessionKey) -> ApiError {
    ApiError::new(Code::NotFound, format!("Session {key} has no open tab.")).next_step("Open it with tabs.open.")
}

fn place_of(tabs: &[Tab], key: &SessionKey) -> ApiResult<usize> {
    tabs.iter().position(|tab| tab.session_key == *key).ok_or_else(|| no_tab(key))
}

impl Handle<TabsList> for Call {
    async fn handle(&self, _: TabsList) -> ApiResult<Tabs> {
        self.engine.store.read(|db| Ok(db.tabs()?)).await
    }
}

impl Handle<TabsOpen> for Call {
    async fn handle(&self, TabsOpen { session_key }: TabsOpen) -> ApiResult<Empty> {
        let opened = self.engine.store.write(move |tx| {
            let asked_for = tx.session(&session_key)?;
            // A loop's child is shown in its parent's tab.
            let session_key = asked_for.parent_key.filter(|_| asked_for.loop_id.is_some()).unwrap_or(session_key);
            live_session(tx, &session_key)?;
            tx.publish_tab(&session_key)?;
            // Another page may be covering the tab that is selected, so the window hears of it all the same.
            if tx.selected_tab()?.as_ref() == Some(&session_key) {
                tx.record(Event::TabSelected { session_key: Some(session_key.clone()) });
            }
            tx.select_tab(Some(&session_key))?;
            Ok(Empty {})
        });
        opened.await
    }
}

impl Handle<TabsClose> for Call {
    async fn handle(&self, TabsClose { session_key }: TabsClose) -> ApiResult<Empty> {
        let closed = self.engine.store.write(move |tx| {
            tx.session(&session_key)?;
            tx.close_tab(&session_key)?;
            Ok(Empty {})
        });
        closed.await
    }
}

impl Handle<TabsSelect> for Call {
    async fn handle(&self, TabsSelect { session_key }: TabsSelect) -> ApiResult<Empty> {
        let selected = self.engine.store.write(move |tx| {
            if let Some(key) = &session_key
                && !tx.has_tab(key)?
            {
                return Err(no_tab(key));
            }
            tx.select_tab(session_key.as_ref())?;
            Ok(Empty {})
        });
        selected.await
    }
}

impl Handle<TabsMove> for Call {
    async fn handle(&self, TabsMove { session_key, before }: TabsMove) -> ApiResult<Empty> {
        let moved = self.engine.store.write(move |tx| {
            let mut tabs = tx.tabs()?.tabs;
            let from = place_of(&tabs, &session_key)?;
            let to = before.map_or(Ok(tabs.len()), |before| place_of(&tabs, &before))?;
            let tab = tabs.remove(from);
            tabs.insert(to - usize::from(to > from), tab);
            Ok(tx.arrange_tabs(tabs).map(|()| Empty {})?)
        });
        moved.await
    }
}

impl Handle<TabsPin> for Call {
    async fn handle(&self, TabsPin { session_key, pinned }: TabsPin) -> ApiResult<Empty> {
        let changed = self.engine.store.write(move |tx| {
            let mut tabs = tx.tabs()?.tabs;
            let place = place_of(&tabs, &session_key)?;
            tabs[place].pinned = pinned.then_some(true);
            Ok(tx.arrange_tabs(tabs).map(|()| Empty {})?)
        });
        changed.await
    }
}
