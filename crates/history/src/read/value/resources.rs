//! Counts, memory, and lists of trackable resources.

use spredict::Mebibytes;

use super::{digits, number, rounded, split_at_mark};

/// `12`, or `1.50K` as sacct shortens large counts.
#[inline]
pub fn count(text: &[u8]) -> Option<u32> {
    digits(text).map_or_else(|| unusual_count(text), |count| count.try_into().ok())
}

fn unusual_count(text: &[u8]) -> Option<u32> {
    match text {
        [amount @ .., b'K'] => rounded(number(amount)? * 1024.0),
        [amount @ .., b'M'] => rounded(number(amount)? * 1024.0 * 1024.0),
        _ => rounded(number(text)?),
    }
}

/// The job's total for a ReqMem such as `62.50G`, `7Gc` or `3Gn`. Zero stands for unknown.
pub fn memory(text: &[u8], cpus: u32, nodes: u32) -> Option<Mebibytes> {
    let (size, times) = match text {
        [size @ .., b'c'] => (size, cpus),
        [size @ .., b'n'] => (size, nodes),
        [size @ .., b'?'] => (size, 0),
        _ => (text, 1),
    };
    let size = size.strip_suffix(b"B").unwrap_or(size);
    let (amount, unit) = match size.split_last()? {
        (b'K' | b'k', amount) => (amount, 1.0 / 1024.0),
        (b'M' | b'm', amount) => (amount, 1.0),
        (b'G' | b'g', amount) => (amount, 1024.0),
        (b'T' | b't', amount) => (amount, 1024.0 * 1024.0),
        (b'P' | b'p', amount) => (amount, 1024.0 * 1024.0 * 1024.0),
        _ => (size, 1.0),
    };
    let total = number(amount.trim_ascii())? * unit * f64::from(times);
    (total < 1e15).then_some(Mebibytes((total + 0.5) as u64))
}

/// What a list such as `cpu=4,gres/gpu=2,mem=2G,node=1` asks for. Zero stands for not listed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tres {
    pub cpus: u32,
    pub nodes: u32,
    pub memory: Mebibytes,
    untyped_gpus: u32,
    typed_gpus: u32,
}

impl Tres {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut tres = Self::default();
        for item in text.split(|&byte| byte == b',').filter(|item| !item.ends_with(b"+")) {
            match split_at_mark(item, b'=')? {
                (b"cpu", cpus) => tres.cpus = count(cpus)?,
                (b"node", nodes) => tres.nodes = count(nodes)?,
                (b"mem", size) => tres.memory = memory(size, 1, 1)?,
                (name, amount) => {
                    if let Some(resource) = name.strip_prefix(b"gres/") {
                        tres.add_generic(resource, count(amount).unwrap_or(0));
                    }
                }
            }
        }
        Some(tres)
    }

    /// Counts `gpu` and `gpu:a100`, but not `gpumem`.
    pub fn add_generic(&mut self, resource: &[u8], amount: u32) {
        match resource.strip_prefix(b"gpu") {
            Some([]) => self.untyped_gpus = amount,
            Some([b':', ..]) => self.typed_gpus = self.typed_gpus.saturating_add(amount),
            _ => {}
        }
    }

    /// A site that tracks both lists each GPU twice.
    pub fn gpus(&self) -> u32 {
        self.untyped_gpus.max(self.typed_gpus)
    }
}
