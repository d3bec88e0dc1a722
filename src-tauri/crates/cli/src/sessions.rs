use coppice_api::chat::{ChatHistory, History};
use coppice_api::projects::project_name;
use coppice_api::sessions::{Session, SessionsDelete, SessionsList, SessionsRestore, SessionsStop};
use coppice_api::{ApiResult, Event, SessionKey};

use crate::Cli;
use crate::args::Log;
use crate::follow::engine_gone;
use crate::names::{Among, short};
use crate::output::{self, Format, ago, table};
use crate::transcript::{Printer, View};
use crate::worktrees::dropped_folders;

fn row(session: &Session) -> [String; 7] {
    [
        short(&session.key).to_owned(),
        if session.archived_at.is_some() { "deleted".to_owned() } else { session.status.to_string() },
        session.agent_id.clone(),
        project_name(&session.project_root),
        session.worktree.as_ref().map_or_else(|| "-".to_owned(), |worktree| worktree.branch.clone()),
        ago(session.archived_at.unwrap_or(session.updated_at)),
        session.title.clone(),
    ]
}

impl Cli {
    pub async fn list_sessions(&self, archived: bool) -> ApiResult<()> {
        let list = self.engine.call(SessionsList { agent_id: None, archived: Some(archived) }).await?;
        self.format.show(&list, |list| match (list.sessions.is_empty(), archived) {
            (true, true) => "No deleted sessions.".to_owned(),
            (true, false) => "No sessions. Start one with `coppice run \"a task\"`.".to_owned(),
            _ => table(
                ["KEY", "STATUS", "AGENT", "PROJECT", "BRANCH", "UPDATED", "TITLE"],
                list.sessions.iter().filter(|session| session.loop_id.is_none()).map(row),
            ),
        });
        Ok(())
    }

    pub async fn stop(&self, name: &str) -> ApiResult<()> {
        let Session { key, title, .. } = self.session(name, Among::Live).await?;
        self.format.show(&self.engine.call(SessionsStop { key }).await?, |_| format!("Stopped \"{title}\"."));
        Ok(())
    }

    pub async fn delete(&self, name: &str) -> ApiResult<()> {
        let Session { key, title, .. } = self.session(name, Among::Live).await?;
        self.format.show(&self.engine.call(SessionsDelete { key: key.clone() }).await?, |deleted| {
            let kept = deleted.worktree_preserved.as_ref().zip(deleted.preserved_reason.as_ref());
            let kept =
                kept.map(|(worktree, reason)| format!("Its worktree stays at {}. {reason}", worktree.path.display()));
            let more = kept.unwrap_or_else(|| dropped_folders(deleted.dropped.as_deref()));
            format!("Deleted \"{title}\". Undo with `coppice restore {}`.\n{more}", short(&key))
        });
        Ok(())
    }

    pub async fn restore(&self, name: &str) -> ApiResult<()> {
        let key = self.session(name, Among::Deleted).await?.key;
        self.format.show(&self.engine.call(SessionsRestore { key }).await?, |session| {
            format!("Restored \"{}\" in {}", session.title, session.spawned_cwd.display())
        });
        Ok(())
    }

    /// The last `count` items, over as many pages as that takes.
    async fn history(&self, key: &SessionKey, count: u32) -> ApiResult<History> {
        let page =
            |before, limit| self.engine.call(ChatHistory { session_key: key.clone(), before, limit: Some(limit) });
        let mut history = page(None, count).await?;
        history.items.reverse();
        while let (true, missing @ 1..) = (history.more, count - history.items.len() as u32) {
            let older = page(history.items.last().map(|oldest| oldest.id), missing).await?;
            history.items.extend(older.items.into_iter().rev());
            history.more = older.more;
        }
        history.items.reverse();
        Ok(history)
    }

    pub async fn log(&self, Log { session, last, full, follow }: Log) -> ApiResult<()> {
        let key = self.session(&session, Among::All).await?.key;
        let mut printer = Printer::new(self.engine.clone(), View::Log { full });
        loop {
            let history = self.history(&key, last.unwrap_or(u32::MAX)).await?;
            if self.format == Format::Json {
                output::json(&history);
                return Ok(());
            }
            for item in &history.items {
                printer.item(item).await?;
            }
            if !follow {
                printer.end_line();
                return Ok(());
            }
            let mut events = self.engine.subscribe(Some(history.seq)).await?;
            loop {
                match events.next_event().await.ok_or_else(engine_gone)? {
                    Event::ItemChanged { session_key, item } if session_key == key => printer.item(&item).await?,
                    Event::ItemAppended { item_id, text, text_bytes, .. } => {
                        printer.append(item_id, &text, text_bytes).await?
                    }
                    Event::TurnEnded { session_key, .. } if session_key == key => printer.end_line(),
                    Event::Reset {} => break,
                    _ => {}
                }
            }
        }
    }
}
