use coppice_api::approvals::{Approvals, ApprovalsAnswer, ApprovalsList};
use coppice_api::{ApiError, ApiResult, ApprovalId, Code, Empty, Handle};
use futures_util::FutureExt;

use crate::Call;

pub(crate) fn not_waiting(id: &ApprovalId) -> ApiError {
    ApiError::new(Code::NotFound, format!("No approval {id} is waiting. It may have been answered or withdrawn."))
        .next_step("List those that wait with `coppice approvals`.")
}

impl Handle<ApprovalsList> for Call {
    async fn handle(&self, _: ApprovalsList) -> ApiResult<Approvals> {
        self.engine.store.read(|db| Ok(Approvals { approvals: db.waiting_approvals()? })).await
    }
}

impl Handle<ApprovalsAnswer> for Call {
    async fn handle(&self, ApprovalsAnswer { id, decision, answers }: ApprovalsAnswer) -> ApiResult<Empty> {
        let waiting = self.engine.store.read(|db| Ok(db.waiting_approvals()?)).await?;
        let approval = waiting.into_iter().find(|approval| approval.id == id).ok_or_else(|| not_waiting(&id))?;
        let key = approval.session_key.clone();
        self.engine.with_host(&key, move |host| host.answer(approval, decision, answers).boxed()).await?;
        Ok(Empty {})
    }
}
