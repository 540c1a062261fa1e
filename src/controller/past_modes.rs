//! Whether queued jobs may carry estimates, whatever the configuration says now.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Config, Mode};

pub(super) struct PastModes {
    above_watch: AtomicBool,
    /// The file was bad at the start, so the mode of the controller's last process is unknown.
    began_unreadable: bool,
}

impl PastModes {
    pub fn starting_with(config: &Path) -> Self {
        // Opening a pipe would block for ever.
        let config = config.is_file().then(|| Config::load(config));
        let past = Self { above_watch: AtomicBool::new(false), began_unreadable: matches!(config, Some(Err(_))) };
        past.note(config.and_then(Result::ok).as_ref());
        past
    }

    pub fn note(&self, config: Option<&Config>) {
        if config.is_some_and(|config| config.highest_mode() > Mode::Watch) {
            self.above_watch.store(true, Ordering::Relaxed);
        }
    }

    pub fn may_have_estimated(&self, config: Option<&Config>) -> bool {
        self.above_watch.load(Ordering::Relaxed) || (self.began_unreadable && config.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mode_above_watch_or_an_unknown_past_counts() {
        let folder = tempfile::tempdir().unwrap();
        let (path, watch) = (folder.path().join("spredict.toml"), Config::default());
        let when_bad_and_watching = |past: &PastModes| [None, Some(&watch)].map(|now| past.may_have_estimated(now));
        let past = PastModes::starting_with(&path);
        past.note(Some(&watch));
        assert_eq!(when_bad_and_watching(&past), [false, false]);
        past.note(Some(&"partition.main.mode = 'estimate'".parse().unwrap()));
        assert_eq!(when_bad_and_watching(&past), [true, true]);
        for (text, expected) in [("", [false, false]), ("mode = 'fill'", [true, true]), ("mode =", [true, false])] {
            std::fs::write(&path, text).unwrap();
            assert_eq!(when_bad_and_watching(&PastModes::starting_with(&path)), expected, "{text}");
        }
    }
}
