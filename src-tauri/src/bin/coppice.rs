fn main() -> std::process::ExitCode {
    coppice_process::supervise_if_asked();
    coppice_cli::main()
}
