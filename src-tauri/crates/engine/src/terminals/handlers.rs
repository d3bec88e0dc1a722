use coppice_api::terminals::{
    TerminalOutput, Terminals, TerminalsClose, TerminalsList, TerminalsRead, TerminalsResize, TerminalsWrite,
};
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, TerminalId};

use crate::Call;

const MAX_SIDE: u16 = 1000;
const MAX_INPUT_BYTES: usize = 1 << 20;

pub(super) fn check_size(cols: u16, rows: u16) -> ApiResult<()> {
    if [cols, rows].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(ApiError::new(Code::InvalidParams, format!("A terminal cannot be {cols} by {rows}."))
        .next_step(format!("Give 1 to {MAX_SIDE} for `cols` and `rows`.")))
}

fn has_ended(handle: &TerminalId) -> ApiError {
    ApiError::new(Code::InvalidState, format!("The program in {handle} has ended.")).next_step("Open a new terminal.")
}

impl Handle<TerminalsList> for Call {
    async fn handle(&self, _: TerminalsList) -> ApiResult<Terminals> {
        let terminals = self.engine.open_terminals();
        // A program that prints nothing has not been noticed yet.
        futures_util::future::join_all(terminals.iter().map(|open| self.engine.look_in_front(open))).await;
        Ok(Terminals { terminals: self.engine.open_terminals().iter().map(|open| open.record()).collect() })
    }
}

impl Handle<TerminalsRead> for Call {
    async fn handle(&self, TerminalsRead { handle, from, wait, screen }: TerminalsRead) -> ApiResult<TerminalOutput> {
        let open = self.engine.terminal(&handle)?;
        open.output.read(from.unwrap_or(0), wait == Some(true), screen == Some(true)).await
    }
}

impl Handle<TerminalsWrite> for Call {
    async fn handle(&self, TerminalsWrite { handle, text }: TerminalsWrite) -> ApiResult<Empty> {
        if text.len() > MAX_INPUT_BYTES {
            return Err(ApiError::new(Code::LimitExceeded, "A terminal takes at most 1 MiB of input at a time.")
                .next_step("Put the text in a file, and have the program read that."));
        }
        let open = self.engine.terminal(&handle)?;
        let typed = open.typing(async |pty| pty.write(text.as_bytes()).await.map_err(ApiError::runtime)).await;
        typed.ok_or_else(|| has_ended(&handle))??;
        Ok(Empty {})
    }
}

impl Handle<TerminalsResize> for Call {
    async fn handle(&self, TerminalsResize { handle, cols, rows }: TerminalsResize) -> ApiResult<Empty> {
        check_size(cols, rows)?;
        if let Some(pty) = self.engine.terminal(&handle)?.pty() {
            pty.resize(cols, rows).map_err(ApiError::runtime)?;
        }
        Ok(Empty {})
    }
}

impl Handle<TerminalsClose> for Call {
    async fn handle(&self, TerminalsClose { handle }: TerminalsClose) -> ApiResult<Empty> {
        self.engine.terminal(&handle)?.close().await;
        Ok(Empty {})
    }
}
