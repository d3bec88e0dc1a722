//! A transcript as Markdown.

use coppice_api::finding::{ChatExport, Exported};
use coppice_api::transcript::{Item, ItemKind, StepStatus};
use coppice_api::{ApiError, ApiResult, Code, Handle};
use coppice_store::Db;

use crate::Call;
use crate::sessions::messages::quoted;

const MOST_BYTES: usize = 32 << 20;

/// The fence is longer than any in the text, so that the text cannot end it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

fn too_long() -> ApiError {
    ApiError::new(Code::LimitExceeded, format!("The export would be over {} MiB.", MOST_BYTES >> 20))
        .next_step("Save the transcript with `coppice log` instead.")
}

fn block(db: &Db, item: Item) -> ApiResult<Option<String>> {
    let text = || match item.text_bytes {
        Some(bytes) if bytes > MOST_BYTES as u64 => Err(too_long()),
        Some(_) => Ok(db.whole_text(item.id)?),
        None => Ok(item.text.clone().unwrap_or_default()),
    };
    let detail = &item.detail;
    Ok(if let Some(tool) = &detail.tool {
        let diffs = tool.diffs.iter().map(|diff| format!("\n\n{}", fenced("diff", &diff.patch)));
        Some(fenced("text", &format!("{} ({}): {}", tool.kind, tool.status, tool.title)) + &diffs.collect::<String>())
    } else if let Some(steps) = &detail.plan {
        let mark = |status| if status == StepStatus::Completed { 'x' } else { ' ' };
        Some(steps.iter().map(|step| format!("- [{}] {}", mark(step.status), step.text)).collect::<Vec<_>>().join("\n"))
    } else if let Some(notice) = detail.notice.as_ref().filter(|notice| !notice.raw) {
        Some(quoted(format!("**{}** {}", notice.title, text()?).trim_end()))
    } else {
        matches!(item.kind, ItemKind::User | ItemKind::Assistant).then(text).transpose()?
    })
}

impl Handle<ChatExport> for Call {
    async fn handle(&self, ChatExport { session_key: key }: ChatExport) -> ApiResult<Exported> {
        let agents = self.engine.agent_definitions().unwrap_or_default();
        let exported = self.engine.store.read(move |db| {
            let session = db.session(&key)?;
            let agent = agents
                .into_iter()
                .find(|agent| agent.id == session.agent_id)
                .map_or(session.agent_id, |agent| agent.name);
            let (mut blocks, mut bytes, mut before) = (Vec::new(), 0, None);
            loop {
                let page = db.history(&key, before, 1000)?;
                before = page.items.first().map(|oldest| oldest.id);
                for item in page.items.into_iter().rev() {
                    let speaker = if item.kind == ItemKind::User { "You" } else { &agent };
                    let Some(text) = block(db, item)? else { continue };
                    bytes += text.len();
                    blocks.push((speaker, text));
                }
                if bytes > MOST_BYTES {
                    return Err(too_long());
                }
                if !page.more {
                    break;
                }
            }
            let (mut markdown, mut last) = (format!("# {}\n", session.title), None);
            for (speaker, text) in blocks.into_iter().rev() {
                if last.replace(speaker) != Some(speaker) {
                    markdown += &format!("\n## {speaker}\n");
                }
                markdown += &format!("\n{}\n", text.trim_end());
            }
            Ok(Exported { markdown })
        });
        exported.await
    }
}
