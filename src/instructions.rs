//! The vector instructions, chosen at run time so that one binary serves every controller.

use std::sync::LazyLock;

/// Evaluates an expression with the processor's best instructions. They reach as far as calls are inlined.
#[macro_export]
macro_rules! vectorised {
    ($work:expr) => {
        $crate::instructions::InstructionSet::fastest().run(
            #[inline(always)]
            || $work,
        )
    };
}

/// An instruction set that this processor has. All of them give the same results, bit for bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[default]
    Portable,
}

impl InstructionSet {
    /// Fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        use std::is_x86_feature_detected as has;
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            (Kind::Avx512, has!("avx512vbmi") && has!("avx512bw") && has!("popcnt")),
            #[cfg(target_arch = "x86_64")]
            (Kind::Avx2, has!("avx2") && has!("popcnt")),
            (Kind::Portable, true),
        ];
        kinds.into_iter().filter_map(|(kind, present)| present.then_some(Self(kind)))
    }

    #[inline]
    pub fn fastest() -> Self {
        static FASTEST: LazyLock<InstructionSet> =
            LazyLock::new(|| InstructionSet::available().next().unwrap_or_default());
        *FASTEST
    }

    pub fn name(self) -> String {
        format!("{:?}", self.0)
    }

    pub(crate) fn kind(self) -> Kind {
        self.0
    }

    /// `work` must be `#[inline(always)]`, to be compiled once for each set.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            // SAFETY: only `available` makes this kind, after detecting its features.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { with_avx512(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { with_avx2(work) },
            Kind::Portable => with_neither(work),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512vbmi,avx512bw,popcnt")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Inlined, its stack would be set up whichever set runs.
#[inline(never)]
fn with_neither<T>(work: impl FnOnce() -> T) -> T {
    work()
}
