//! Installs an agent from npm. Each install has a folder of its own, and one link makes it the current one.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use coppice_process::{ProcessError, Runner};
use serde_json::json;

use crate::{Definition, Failure, probe};

const INSTALL_LIMIT: Duration = Duration::from_secs(30 * 60);
const ERROR_LINES: usize = 8;

/// Where the programs of agents installed into `dir` appear.
pub fn install_bin(dir: &Path) -> PathBuf {
    dir.join("bin")
}

/// `progress` gets one line at a time. An earlier install stays in use unless this one works.
pub async fn install(
    runner: &Runner,
    definition: &Definition,
    dir: &Path,
    mut progress: impl FnMut(String) + Send,
) -> Result<(), Failure> {
    let (Some(package), Some(program)) = (&definition.package, definition.command.first()) else {
        return Err(Failure::other(format!("{} has no npm package. Install it yourself.", definition.name)));
    };
    let unwritable = |error: io::Error| Failure::other(format!("Could not write to {}: {error}", dir.display()));
    let program = Path::new(program).file_name().unwrap_or_default();
    let versions = dir.join("packages").join(program);
    fs::create_dir_all(&versions).map_err(unwritable)?;
    let folder = tempfile::Builder::new().prefix("install-").tempdir_in(&versions).map_err(unwritable)?;
    // Some agents put their program in place with an install script, which npm runs only if it is named here.
    let manifest = json!({ "private": true, "allowScripts": { package: true } });
    fs::write(folder.path().join("package.json"), manifest.to_string()).map_err(unwritable)?;

    progress(format!("Downloading {package}"));
    run_npm(runner, package, folder.path(), &mut progress).await?;
    progress(format!("Checking {}", definition.name));
    let installed = folder.path().join("node_modules/.bin").join(program);
    let command = vec![installed.to_string_lossy().into_owned()];
    let version = probe(runner, &Definition { command, ..definition.clone() }).await?;

    let link = folder.path().join("link");
    fs::create_dir_all(install_bin(dir)).map_err(unwritable)?;
    std::os::unix::fs::symlink(&installed, &link).map_err(unwritable)?;
    // A session may still run from the one before.
    let mut in_use = Vec::from_iter(fs::read_link(install_bin(dir).join(program)));
    fs::rename(link, install_bin(dir).join(program)).map_err(unwritable)?;
    in_use.push(folder.keep());
    let _ = tokio::task::spawn_blocking(move || remove_others(&versions, &in_use)).await;
    progress(format!("Installed {} {version}", definition.name));
    Ok(())
}

async fn run_npm(
    runner: &Runner,
    package: &str,
    folder: &Path,
    progress: &mut (impl FnMut(String) + Send),
) -> Result<(), Failure> {
    let options =
        ["install", "--global=false", "--no-audit", "--no-fund", "--color=false", "--loglevel=http", "--prefix"];
    let npm = runner.command("npm").args(options).arg(folder).args(["--", package]).cwd(folder);
    let (mut log, mut fetched) = (String::new(), 0);
    let on_text = |text: &str| {
        log.push_str(text);
        if text.contains("npm http") {
            fetched += text.matches("npm http").count();
            progress(format!("Downloading {package} ({fetched} fetched)"));
        }
    };
    match npm.supervised().timeout(INSTALL_LIMIT).stream(on_text).await {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            let errors: Vec<_> = log.lines().filter(|line| !line.starts_with("npm http")).take(ERROR_LINES).collect();
            Err(Failure::other(format!("npm could not install {package} ({status}).\n{}", errors.join("\n"))))
        }
        Err(ProcessError::NotFound { .. }) => {
            Err(Failure::other("npm was not found. Install Node.js, then try again."))
        }
        Err(error) => Err(Failure::other(error.to_string())),
    }
}

fn remove_others(versions: &Path, in_use: &[PathBuf]) {
    let folders = fs::read_dir(versions).into_iter().flatten().flatten().map(|entry| entry.path());
    for other in folders.filter(|folder| !in_use.iter().any(|path| path.starts_with(folder))) {
        let _ = fs::remove_dir_all(other);
    }
}
