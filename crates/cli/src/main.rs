//! The `spredict` command.

mod commands;
mod output;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "spredict", version, about = "Predicts the runtime and failure of Slurm jobs")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("spredict: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
