//! The files through which the service keeps the plugin current, and the thread that loads them.

mod feed;
mod heartbeat;
pub mod journal;
mod loader;
mod service_config;
mod state_dir;
mod thread;
pub mod versioned;
mod watched;

pub use feed::{Feed, FeedError};
pub use heartbeat::{BackOff, Heartbeat, ServiceState};
pub use loader::{Loaded, Severity};
pub use service_config::ServiceConfig;
pub use state_dir::StateDir;
pub use thread::Live;
pub use watched::Watched;
