//! Coppice's tools for an agent. Each is one API method, called as the agent's own session.

use std::sync::Arc;

use coppice_api::orchestration::*;
use coppice_api::teams::TeamsOwn;
use coppice_api::wire::VERSION;
use coppice_api::{ApiError, ApiResult, Code, Method};
use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::schemars::JsonSchema;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::link;

/// An agent keeps these when its context is compacted.
const INSTRUCTIONS: &str = "Use these tools only when you are the coordinator or a worker of a Coppice run or in a Coppice team, or when \
    the user asks you to split work among agents. A worker reports with worker_done, which needs no id. Results, \
    replies and mail arrive as your next message, so end your turn to wait for them, and never poll.";

struct Tools(Vec<(Tool, &'static str)>);

fn tool<M: Method + JsonSchema>(name: &'static str, description: &'static str) -> (Tool, &'static str) {
    let mut schema = Arc::unwrap_or_clone(schema_for_input::<M>().expect("parameters are an object"));
    // Some models take no union of types, and an optional parameter can simply be left out.
    for parameter in
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut())
    {
        if let Some(own) = parameter["type"].get(0).cloned() {
            parameter["type"] = own;
        }
        if let Some(Value::Array(words)) = parameter.get_mut("enum") {
            words.retain(Value::is_string);
        }
    }
    (Tool::new(name, description, schema), M::NAME)
}

fn tools() -> Tools {
    Tools(vec![
        tool::<RunCreate>(
            "run_create",
            "Create a run that you coordinate: an objective, and a branch that its tasks merge into.",
        ),
        tool::<TaskCreate>("task_create", "Add a task to your run. A `check` may wait for the user's approval."),
        tool::<TaskList>("task_list", "List your run's tasks, with their status and results."),
        tool::<TaskClaim>("task_claim", "As a team's member, take a ready task. The answer is your assignment."),
        tool::<TeamsOwn>("team_show", "As a team's member, show your name, the objective, the run and the others."),
        tool::<DispatchShow>("dispatch_show", "Show the latest attempt at a task."),
        tool::<WorkerStart>(
            "worker_start",
            "Start an agent on a ready task, in a checkout of its own. Its result arrives as mail.",
        ),
        tool::<WorkerProgress>("worker_progress", "As a worker, say how your task is going. It wakes nobody."),
        tool::<WorkerDone>(
            "worker_done",
            "As a worker, report that your task is done or cannot be done. A team's lead that holds no task reports on \
             the whole objective, which ends the team. Then end your turn.",
        ),
        tool::<WorkerStop>("worker_stop", "Stop a worker that you started. The attempt counts as failed."),
        tool::<WorkerRelease>("worker_release", "Stop a worker that you started, without counting the attempt."),
        tool::<WorkerAbandon>(
            "worker_abandon",
            "Give up on a worker that you started, without waiting for it to stop.",
        ),
        tool::<SendMail>(
            "send",
            "Send mail to a session of your run, a member of your team, or to the user. It costs a session a turn.",
        ),
        tool::<AskQuestion>("ask", "Ask a question, and end your turn. The reply arrives as your next message."),
        tool::<ReplyToQuestion>("reply", "Reply to a question that you were sent."),
        tool::<GateCreate>(
            "gate_create",
            "Ask the user for a decision that holds up a task, and end your turn. It arrives as your next message.",
        ),
    ])
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("coppice", VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.iter().map(|(tool, _)| tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some((_, method)) = self.0.iter().find(|(tool, _)| tool.name == call.name) else {
            return Err(ErrorData::invalid_params(format!("Unknown tool: {}", call.name), None));
        };
        let answer = async {
            let params =
                serde_json::value::to_raw_value(&call.arguments.unwrap_or_default()).map_err(ApiError::runtime)?;
            link::running().await?.call_raw(method, params).await
        };
        let result = match answer.await {
            Ok(result) => CallToolResult::success(vec![ContentBlock::text(result.get())]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(serde_json::json!(error).to_string())]),
        };
        Ok(result.into())
    }
}

pub async fn serve() -> ApiResult<()> {
    // With the user's token, these tools would hand an agent a shell that nobody approved.
    if link::session_identity().is_none() {
        return Err(ApiError::new(Code::Forbidden, "`coppice mcp` serves only an agent that Coppice has started.")
            .next_step("Start the agent as a session, which gets these tools by itself."));
    }
    let service = tools().serve(rmcp::transport::stdio()).await.map_err(ApiError::runtime)?;
    service.waiting().await.map(drop).map_err(ApiError::runtime)
}
