//! The files through which the service keeps the plugin current, and the thread that loads them.

mod heartbeat;
mod service_config;
mod state_dir;
pub mod versioned;

pub use heartbeat::{BackOff, Heartbeat, ServiceState};
pub use service_config::ServiceConfig;
pub use state_dir::StateDir;
