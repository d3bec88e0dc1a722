//! What differs between operating systems.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, io};

use rustix::process::{self, Pid, Signal};

pub(crate) const SHELL: &str = "/bin/sh";
pub(crate) const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Where installers put programs without telling a desktop launcher.
pub(crate) fn install_folders(home: &Path) -> impl Iterator<Item = PathBuf> {
    let in_home = [".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", ".opencode/bin", ".linuxbrew/bin"];
    let shared = ["/home/linuxbrew/.linuxbrew/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"];
    let folders = in_home.map(|folder| home.join(folder)).into_iter().chain(nvm_folders(home));
    folders.chain(shared.map(PathBuf::from)).filter(|folder| folder.is_absolute() && folder.is_dir())
}

/// Newest first.
fn nvm_folders(home: &Path) -> Vec<PathBuf> {
    let mut versions: Vec<_> = fs::read_dir(home.join(".nvm/versions/node")).into_iter().flatten().flatten().collect();
    versions.sort_by_cached_key(|version| {
        let name = version.file_name();
        name.to_string_lossy().split(['v', '.']).filter_map(|part| part.parse().ok()).collect::<Vec<u32>>()
    });
    versions.iter().rev().map(|version| version.path().join("bin")).collect()
}

/// Gives the program its own process group and no terminal, so that a password prompt fails instead of hanging.
#[allow(unsafe_code)]
pub(crate) fn detach(command: &mut Command) {
    static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| fs::File::open("/dev/tty").is_ok());
    // `pre_exec` turns the spawn into a full fork, which is slow in a large process.
    if *HAS_TERMINAL {
        // SAFETY: one system call, which allocates nothing and takes no lock.
        unsafe { command.pre_exec(|| Ok(process::setsid().map(drop)?)) };
    } else {
        command.process_group(0);
    }
}

/// Makes orphans among this process's descendants its children, and has `program` die if this process is killed.
#[allow(unsafe_code)]
pub(crate) fn keep_descendants(program: &mut Command) -> io::Result<()> {
    process::set_child_subreaper(Some(process::getpid()))?;
    // SAFETY: one system call, which allocates nothing and takes no lock.
    unsafe { program.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)) };
    Ok(())
}

fn parent(pid: u32) -> Option<u32> {
    // The name comes before it, in brackets, and may hold any byte.
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}

/// The parent of `pid`, that one's parent, and so on.
pub fn ancestors(pid: u32) -> Vec<u32> {
    std::iter::successors(parent(pid), |pid| parent(*pid)).take_while(|pid| *pid != 0).collect()
}

/// Whether a supervisor has children beside its program, which are processes that outlived their parent.
pub fn has_adopted_orphans(supervisor: u32) -> bool {
    children_by_parent().get(&supervisor).is_some_and(|children| children.len() > 1)
}

fn children_by_parent() -> HashMap<u32, Vec<u32>> {
    let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        if let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok())
            && let Some(parent) = parent(pid)
        {
            children.entry(parent).or_default().push(pid);
        }
    }
    children
}

pub(crate) fn own_descendants() -> Vec<Pid> {
    let mut children = children_by_parent();
    let mut found = Vec::new();
    let mut unvisited = vec![std::process::id()];
    while let Some(pid) = unvisited.pop() {
        for child in children.remove(&pid).unwrap_or_default() {
            found.extend(Pid::from_raw(child.cast_signed()));
            unvisited.push(child);
        }
    }
    found
}
