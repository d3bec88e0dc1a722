use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::time::{sleep, timeout};

use crate::child::Process;
use crate::environment::{Variables, find_program};
use crate::{Child, ProcessError, Runner, lifeline, platform, supervisor};

const DEFAULT_OUTPUT_LIMIT: usize = 256 << 20;
/// How long something that a program left behind may keep its output open.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);
/// How long agents and scripts, which run other programs by name, wait for the login shell's PATH.
const LOGIN_PATIENCE: Duration = Duration::from_secs(1);

/// A program to run, in its own process group and with no terminal. Dropping a run ends the program.
#[must_use]
pub struct Command {
    runner: Runner,
    program: PathBuf,
    args: Vec<OsString>,
    cwd: Option<PathBuf>,
    env: Variables,
    stdin: Vec<u8>,
    timeout: Option<Duration>,
    output_limit: Option<usize>,
    supervised: bool,
    terminal: Option<OwnedFd>,
}

impl Command {
    pub(crate) fn new(runner: Runner, program: PathBuf) -> Self {
        Self {
            runner,
            program,
            args: Vec::new(),
            cwd: None,
            env: Variables::new(),
            stdin: Vec::new(),
            timeout: None,
            output_limit: None,
            supervised: false,
            terminal: None,
        }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn cwd(self, cwd: impl AsRef<Path>) -> Self {
        Self { cwd: Some(cwd.as_ref().to_owned()), ..self }
    }

    pub fn env(self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs(mut self, variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> Self {
        self.env.extend(variables.into_iter().map(|(name, value)| (name.as_ref().into(), value.as_ref().into())));
        self
    }

    /// Without it, the program's input is empty.
    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// More than this on one stream ends the program with an error. The default is 256 MiB, and none for `stream`.
    pub fn output_limit(self, bytes: usize) -> Self {
        Self { output_limit: Some(bytes), ..self }
    }

    /// Everything that the program starts ends with it, and with this process however that ends.
    pub fn supervised(self) -> Self {
        Self { supervised: true, ..self }
    }

    /// A supervisor that is sent a terminal as input gives it to the program for all three streams.
    pub(crate) fn terminal(self, device: OwnedFd) -> Self {
        Self { terminal: Some(device), ..self }
    }

    pub async fn output(self) -> Result<Output, ProcessError> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let limit = self.output_limit.unwrap_or(DEFAULT_OUTPUT_LIMIT);
        let child = self.start(false).await?;
        let status = self.finish(child, limit, |bytes| stdout.extend(bytes), |bytes| stderr.extend(bytes)).await?;
        Ok(Output { status, stdout, stderr })
    }

    /// Passes on both outputs as they come, in the order in which they were written.
    pub async fn stream(self, mut on_text: impl FnMut(&str)) -> Result<ExitStatus, ProcessError> {
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let on_bytes = |bytes: &[u8]| {
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
            let _ = decoder.decode_to_string(bytes, &mut text, bytes.is_empty());
            if !text.is_empty() {
                on_text(&text);
            }
        };
        let child = self.start(true).await?;
        self.finish(child, self.output_limit.unwrap_or(usize::MAX), on_bytes, |_| {}).await
    }

    /// Starts it supervised, with all three streams piped and no limits.
    pub async fn spawn(self) -> Result<Child, ProcessError> {
        self.supervised().start(false).await
    }

    async fn start(&self, merge_output: bool) -> Result<Child, ProcessError> {
        let patience = if self.supervised { LOGIN_PATIENCE } else { Duration::ZERO };
        let mut variables = self.runner.variables(&self.program, patience).await;
        variables.extend(self.env.clone());
        let mut program = self.program.clone();
        if let Some(cwd) = &self.cwd {
            if !cwd.is_dir() {
                return Err(ProcessError::NoFolder { program: self.name(), folder: cwd.clone() });
            }
            variables.insert("PWD".into(), cwd.into());
        }
        if program.components().count() == 1 || program.is_absolute() && !program.exists() {
            program = find_program(&program, &variables).ok_or(ProcessError::NotFound { program: self.name() })?;
        }
        let mut child = self.launch(&program, variables, merge_output).map_err(|source| self.failed(source))?;
        child.process.started().await.map_err(|source| self.failed(source))?;
        Ok(child)
    }

    fn launch(&self, program: &Path, variables: Variables, merge_output: bool) -> io::Result<Child> {
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        let mut command = std::process::Command::new(if self.supervised { self.runner.supervisor() } else { program });
        let mut lifeline = None;
        if self.supervised {
            let (ours, theirs) = UnixStream::pair()?;
            lifeline::send_input(&ours, self.terminal.as_ref().map_or(their_stdin.as_fd(), AsFd::as_fd))?;
            ours.set_nonblocking(true)?;
            lifeline = Some(tokio::net::UnixStream::from_std(ours)?);
            command.arg(supervisor::ARGUMENT).arg(program).stdin(OwnedFd::from(theirs));
        } else {
            command.stdin(their_stdin);
        }
        command.stderr(if merge_output { their_stdout.try_clone()? } else { their_stderr }).stdout(their_stdout);
        command.args(&self.args).env_clear().envs(variables);
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        platform::detach(&mut command);
        Ok(Child {
            stdin: Some(pipe::Sender::from_owned_fd(stdin.into())?),
            stdout: Some(pipe::Receiver::from_owned_fd(stdout.into())?),
            stderr: Some(pipe::Receiver::from_owned_fd(stderr.into())?),
            process: Process::new(tokio::process::Command::from(command).spawn()?, lifeline),
        })
    }

    async fn finish(
        &self,
        child: Child,
        limit: usize,
        on_stdout: impl FnMut(&[u8]),
        on_stderr: impl FnMut(&[u8]),
    ) -> Result<ExitStatus, ProcessError> {
        let Child { stdin, stdout, stderr, mut process } = child;
        let feed = async {
            // A program may exit without reading its input.
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(&self.stdin).await;
            }
            std::future::pending().await
        };
        let drain =
            async { tokio::try_join!(self.drain(stdout, limit, on_stdout), self.drain(stderr, limit, on_stderr)) };
        let run = async {
            tokio::pin!(drain);
            let status = tokio::select! {
                drained = &mut drain => {
                    drained?;
                    process.wait().await
                }
                status = process.wait() => {
                    timeout(DRAIN_LIMIT, drain).await.ok().transpose()?;
                    status
                }
            };
            status.map_err(|source| self.failed(source))
        };
        let time_limit = self.timeout.unwrap_or(Duration::MAX);
        let result = tokio::select! {
            result = run => result,
            never = feed => never,
            () = sleep(time_limit), if self.timeout.is_some() => {
                Err(ProcessError::TimedOut { program: self.name(), limit: time_limit })
            }
        };
        if result.is_err() {
            let _ = process.stop().await;
        }
        result
    }

    /// `on_bytes` gets an empty slice at the end.
    async fn drain(
        &self,
        stream: Option<pipe::Receiver>,
        limit: usize,
        mut on_bytes: impl FnMut(&[u8]),
    ) -> Result<(), ProcessError> {
        let Some(mut stream) = stream else { return Ok(()) };
        let mut buffer = Vec::with_capacity(64 << 10);
        let mut total = 0;
        loop {
            buffer.clear();
            total += stream.read_buf(&mut buffer).await.map_err(|source| self.failed(source))?;
            if total > limit {
                return Err(ProcessError::TooMuchOutput { program: self.name(), limit });
            }
            on_bytes(&buffer);
            if buffer.is_empty() {
                return Ok(());
            }
        }
    }

    fn name(&self) -> String {
        self.program.display().to_string()
    }

    fn failed(&self, source: io::Error) -> ProcessError {
        ProcessError::Io { program: self.name(), source }
    }
}
