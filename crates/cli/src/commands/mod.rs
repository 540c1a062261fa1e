//! The subcommands, in groups.

mod history;
mod install;
mod methods;
mod model;
mod queue;
mod service;
mod submission;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Model(model::Command),
    #[command(flatten)]
    Submission(submission::Command),
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Queue(queue::Command),
    #[command(flatten)]
    Methods(methods::Command),
    #[command(flatten)]
    Service(service::Command),
    #[command(flatten)]
    Install(install::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Model(command) => command.run(),
            Self::Submission(command) => command.run(),
            Self::History(command) => command.run(),
            Self::Queue(command) => command.run(),
            Self::Methods(command) => command.run(),
            Self::Service(command) => command.run(),
            Self::Install(command) => command.run(),
        }
    }
}
