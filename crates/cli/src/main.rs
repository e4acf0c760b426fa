fn main() -> std::process::ExitCode {
    skillkeep::run()
}
