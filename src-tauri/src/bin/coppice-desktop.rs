#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

fn main() -> std::process::ExitCode {
    coppice_process::supervise_if_asked();
    coppice_desktop::main()
}
