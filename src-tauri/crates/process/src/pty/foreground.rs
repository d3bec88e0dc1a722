//! Reads a terminal's foreground job from the process table.

use std::path::Path;
use std::{fs, io};

use rustix::io::Errno;

#[derive(Clone)]
pub struct JobMember {
    pid: u32,
    pub group: u32,
    /// The command line, which is never empty.
    pub words: Vec<String>,
    /// Its standard input is the terminal, or is hidden from other processes.
    pub has_keyboard: bool,
    pub leads_session: bool,
}

impl JobMember {
    /// It has neither ended nor become another program.
    pub fn is_unchanged(&self) -> bool {
        words_of(self.pid).is_ok_and(|words| words == self.words)
    }
}

fn words_of(pid: u32) -> io::Result<Vec<String>> {
    Ok(read(format!("/proc/{pid}/cmdline").as_ref())?.split_terminator('\0').map(str::to_owned).collect())
}

pub(super) fn members(group: u32, terminal: &Path) -> io::Result<Vec<JobMember>> {
    let mut members = Vec::new();
    for entry in fs::read_dir("/proc")? {
        let entry = entry?;
        let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok()) else { continue };
        // The program's name comes first, in brackets, and may hold any byte.
        let status = read(&entry.path().join("stat"))?;
        let fields = status.rsplit_once(')').unwrap_or_default().1.split_whitespace();
        let mut group_and_session = fields.skip(2).map(|field| field.parse().ok());
        if group_and_session.next().flatten() != Some(group) {
            continue;
        }
        let words = words_of(pid)?;
        if !words.is_empty() {
            let has_keyboard = match fs::read_link(entry.path().join("fd/0")) {
                Ok(input) => input == terminal,
                Err(cause) => cause.kind() == io::ErrorKind::PermissionDenied,
            };
            members.push(JobMember {
                pid,
                group,
                words,
                has_keyboard,
                leads_session: group_and_session.next().flatten() == Some(pid),
            });
        }
    }
    members.sort_by_key(|member| member.pid != group);
    Ok(members)
}

/// Empty for a process that has ended, or that another user keeps hidden.
fn read(path: &Path) -> io::Result<String> {
    match fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(cause) => match Errno::from_io_error(&cause) {
            Some(Errno::NOENT | Errno::SRCH | Errno::ACCESS | Errno::PERM) => Ok(String::new()),
            _ => Err(cause),
        },
    }
}
