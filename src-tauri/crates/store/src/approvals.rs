//! An approval lives in its transcript item, so the two can never disagree.

use coppice_api::approvals::{Approval, ApprovalOutcome};
use coppice_api::transcript::{ItemDetail, ItemKind};
use coppice_api::{ApprovalId, Event, SessionKey};

use crate::columns::json_row;
use crate::{Db, NewItem, Result, Tx};

impl Db<'_> {
    pub fn waiting_approvals(&self) -> Result<Vec<Approval>> {
        let sql = "SELECT detail FROM items INDEXED BY items_open WHERE open AND kind = 'approval' ORDER BY id";
        Ok(self.all(sql, [], json_row::<ItemDetail>)?.into_iter().filter_map(|detail| detail.approval).collect())
    }

    pub(crate) fn has_waiting_approval(&self, key: &SessionKey) -> Result<bool> {
        let sql = "SELECT 1 FROM items INDEXED BY items_open WHERE session_key = ?1 AND open AND kind = 'approval'";
        self.exists(sql, [key.as_str()])
    }
}

impl Tx<'_> {
    pub fn add_approval(&self, approval: Approval) -> Result<()> {
        let detail = ItemDetail { approval: Some(approval.clone()), ..Default::default() };
        let item = NewItem { kind: ItemKind::Approval, run_id: approval.run_id.clone(), text: String::new(), detail };
        self.add_item(&approval.session_key, item)?;
        self.record(Event::ApprovalAsked { approval: Box::new(approval) });
        Ok(())
    }

    /// Settles the session's waiting approval with this id, or with no id all of them.
    pub fn settle_approvals(
        &self,
        key: &SessionKey,
        id: Option<&ApprovalId>,
        outcome: ApprovalOutcome,
        answers: Option<Vec<Vec<String>>>,
    ) -> Result<()> {
        for mut item in self.open_items(key)? {
            let chosen = |approval: &&mut Approval| id.is_none_or(|id| *id == approval.id);
            let Some(approval) = item.detail.approval.as_mut().filter(chosen) else { continue };
            approval.outcome = Some(outcome);
            approval.answers = answers.clone();
            let id = approval.id.clone();
            self.replace_item(item.id, &item.detail, None)?;
            self.record(Event::ApprovalSettled { session_key: key.clone(), id });
        }
        Ok(())
    }
}
