//! Writes the agent's output to the transcript, a frame's worth at a time.

use std::collections::HashMap;
use std::time::Duration;

use coppice_agents::AgentEvent;
use coppice_api::notices::{Notice, Variant};
use coppice_api::transcript::{ItemDetail, ItemKind};
use coppice_api::{ApiResult, ItemId, RunId, SessionKey};
use coppice_store::{NewItem, Tx};
use tokio::time::Instant;

use super::Host;

const FRAME: Duration = Duration::from_millis(16);
const MOST_PENDING_EVENTS: usize = 256;
const MOST_PENDING_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Transcript {
    pending: Vec<AgentEvent>,
    pending_bytes: usize,
    flushed_at: Option<Instant>,
    items: Items,
}

/// The items that later output may add to.
#[derive(Default)]
struct Items {
    /// The latest turn, which also gets what the agent does in the background after it.
    run_id: Option<RunId>,
    blocks: HashMap<(ItemKind, String), ItemId>,
    tools: HashMap<String, ItemId>,
    plan: Option<ItemId>,
}

impl Transcript {
    /// Keeps an event that is output, and gives any other back.
    pub fn take(&mut self, event: AgentEvent) -> Option<AgentEvent> {
        use AgentEvent::{Notice, Plan, Text, Thinking, Tool, ToolOutput, Unknown};
        self.pending_bytes += match &event {
            Text { delta, .. } | Thinking { delta, .. } | ToolOutput { delta, .. } => delta.len(),
            Notice { text, .. } | Unknown(text) => text.len(),
            Tool { output, .. } => output.as_ref().map_or(0, String::len),
            Plan(_) => 0,
            _ => return Some(event),
        };
        match (self.pending.last_mut(), &event) {
            (Some(Text { block: last, delta: text }), Text { block: id, delta })
            | (Some(Thinking { block: last, delta: text }), Thinking { block: id, delta })
            | (Some(ToolOutput { id: last, delta: text }), ToolOutput { id, delta })
                if last == id =>
            {
                text.push_str(delta);
            }
            _ => self.pending.push(event),
        }
        None
    }

    pub fn due(&self) -> Option<Instant> {
        (!self.pending.is_empty()).then(|| self.flushed_at.map_or_else(Instant::now, |last| last + FRAME))
    }

    pub fn is_overdue(&self) -> bool {
        self.pending.len() >= MOST_PENDING_EVENTS
            || self.pending_bytes >= MOST_PENDING_BYTES
            || self.due().is_some_and(|due| due <= Instant::now())
    }

    pub fn attribute_to(&mut self, run_id: &RunId) {
        self.items.run_id = Some(run_id.clone());
    }

    pub fn run_id(&self) -> Option<RunId> {
        self.items.run_id.clone()
    }

    pub fn end_turn(&mut self, tools_go_on: bool) {
        let tools = if tools_go_on { std::mem::take(&mut self.items.tools) } else { HashMap::new() };
        self.items = Items { run_id: self.run_id(), tools, ..Items::default() };
        // So that the next turn's first word does not wait for a frame.
        self.flushed_at = None;
    }
}

impl Items {
    fn add(&self, tx: &Tx, key: &SessionKey, kind: ItemKind, text: String, detail: ItemDetail) -> ApiResult<ItemId> {
        Ok(tx.add_item(key, NewItem { kind, run_id: self.run_id.clone(), text, detail })?)
    }

    fn stream(&mut self, tx: &Tx, key: &SessionKey, block: (ItemKind, String), delta: String) -> ApiResult<()> {
        match self.blocks.get(&block) {
            _ if delta.is_empty() => {}
            Some(item) => tx.append_to_item(*item, &delta)?,
            None => {
                let item = self.add(tx, key, block.0, delta, ItemDetail::default())?;
                self.blocks.insert(block, item);
            }
        }
        Ok(())
    }

    fn write(&mut self, tx: &Tx, key: &SessionKey, event: AgentEvent) -> ApiResult<()> {
        match event {
            AgentEvent::Text { block, delta } => self.stream(tx, key, (ItemKind::Assistant, block), delta)?,
            AgentEvent::Thinking { block, delta } => self.stream(tx, key, (ItemKind::Thinking, block), delta)?,
            AgentEvent::Tool { id, call, output } => {
                let detail = ItemDetail { tool: Some(call), ..Default::default() };
                if let Some(item) = self.tools.get(&id) {
                    tx.replace_item(*item, &detail, output.as_deref())?;
                } else {
                    let item = self.add(tx, key, ItemKind::Tool, output.unwrap_or_default(), detail)?;
                    self.tools.insert(id, item);
                }
            }
            AgentEvent::ToolOutput { id, delta } => {
                self.tools.get(&id).map(|item| tx.append_to_item(*item, &delta)).transpose()?;
            }
            AgentEvent::Plan(steps) => {
                let detail = ItemDetail { plan: Some(steps), ..Default::default() };
                match self.plan {
                    Some(item) => tx.replace_item(item, &detail, None)?,
                    None => self.plan = Some(self.add(tx, key, ItemKind::Plan, String::new(), detail)?),
                }
            }
            AgentEvent::Notice { variant, title, text } => {
                tx.add_item(key, NewItem::notice(Notice::new(variant, title, text), self.run_id.clone()))?;
            }
            AgentEvent::Unknown(json) => {
                let notice = Notice::new(Variant::Info, "An event that Coppice does not know", json);
                let mut item = NewItem::notice(notice, self.run_id.clone());
                item.detail.notice.iter_mut().for_each(|notice| notice.raw = true);
                tx.add_item(key, item)?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Host {
    pub(super) async fn flush(&mut self) -> ApiResult<()> {
        if self.transcript.pending.is_empty() {
            return Ok(());
        }
        // If the write fails, the ids of items that were rolled back go with it.
        let Transcript { pending, mut items, .. } = std::mem::take(&mut self.transcript);
        let key = self.key.clone();
        let written = self.engine.store.write_unsynced(move |tx| {
            pending.into_iter().try_for_each(|event| items.write(tx, &key, event))?;
            Ok(items)
        });
        self.transcript.items = written.await?;
        self.transcript.flushed_at = Some(Instant::now());
        Ok(())
    }
}
