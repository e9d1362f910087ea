fn main() -> std::process::ExitCode {
    tracerook::cli::main()
}
