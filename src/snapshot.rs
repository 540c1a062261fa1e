//! A value that a background thread replaces while the submit hook reads it.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

/// Readers never wait, allocate or free: there are two slots, and a writer only locks the one that is out of use.
pub struct Snapshot<T> {
    slots: [RwLock<Option<T>>; 2],
    current: AtomicUsize,
    writer: Mutex<()>,
}

impl<T> Snapshot<T> {
    pub fn new(value: T) -> Self {
        Self {
            slots: [RwLock::new(Some(value)), RwLock::new(None)],
            current: AtomicUsize::new(0),
            writer: Mutex::new(()),
        }
    }

    /// The current value. Do not call [`Self::replace`] on the same thread while holding it.
    pub fn read(&self) -> MappedRwLockReadGuard<'_, T> {
        loop {
            // A step fails only if a writer has just switched slots, so the next round finds the new value.
            let current = self.current.load(Ordering::Acquire);
            if let Some(slot) = self.slots[current].try_read()
                && self.current.load(Ordering::Acquire) == current
                && let Ok(value) = RwLockReadGuard::try_map(slot, Option::as_ref)
            {
                return value;
            }
            std::hint::spin_loop();
        }
    }

    /// Publishes `value`, waits for the old one's readers, and drops the old one on this thread.
    pub fn replace(&self, value: T) {
        let _only_writer = self.writer.lock();
        let old = self.current.load(Ordering::Acquire);
        *self.slots[1 - old].write() = Some(value);
        self.current.store(1 - old, Ordering::Release);
        let retired = self.slots[old].write().take();
        drop(retired);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_see_whole_values_in_order() {
        let snapshot = Snapshot::new(vec![0u32; 64]);
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    let mut last = 0;
                    while last < 200 {
                        let value = snapshot.read();
                        assert!(value.iter().all(|&item| item == value[0]) && value[0] >= last);
                        last = value[0];
                        drop(value);
                        std::thread::yield_now();
                    }
                });
            }
            (1..=200).for_each(|round| snapshot.replace(vec![round; 64]));
        });
    }
}
