//! Builds the page that the desktop app embeds. Without the `desktop` feature it does nothing.

fn main() {
    // Naming no file would make Cargo run this again after any change in the package.
    println!("cargo::rerun-if-changed=src-tauri/build.rs");
    #[cfg(feature = "desktop")]
    desktop::build();
}

#[cfg(feature = "desktop")]
mod desktop {
    use std::path::Path;
    use std::process::Command;

    pub fn build() {
        build_page();
        println!("cargo::rerun-if-changed=src-tauri/capabilities");
        let attributes = tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*");
        tauri_build::try_build(attributes).expect("tauri.conf.json and the capabilities should be valid");
    }

    fn build_page() {
        println!("cargo::rerun-if-changed=package-lock.json");
        let entries = std::fs::read_dir("ui").expect("ui/ should be readable").flatten();
        for source in entries.filter(|entry| entry.file_name() != "dist" && entry.file_name() != "node_modules") {
            println!("cargo::rerun-if-changed={}", source.path().display());
        }
        if !Path::new("node_modules").exists() {
            npm(&["ci", "--include=dev", "--ignore-scripts"]);
        }
        npm(&["run", "build", "--workspace", "ui"]);
    }

    fn npm(arguments: &[&str]) {
        let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
        let status = Command::new(program).args(arguments).status().unwrap_or_else(|cause| {
            panic!("Cannot run npm: {cause}. Install Node.js, or build the CLI alone with --no-default-features.")
        });
        assert!(status.success(), "`npm {}` failed", arguments.join(" "));
    }
}
