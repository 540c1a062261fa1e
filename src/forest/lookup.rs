//! The evaluator's two lookups, for each instruction set.

use super::kernel::{Lookup, Ranks, Task};
use super::layout::{Lanes, Thresholds};
use crate::instructions::{InstructionSet, Kind};

pub fn run(instructions: InstructionSet, task: Task) {
    match instructions.kind() {
        // SAFETY: an instruction set is made only after detecting its features.
        #[cfg(target_arch = "x86_64")]
        Kind::Avx512 => unsafe { x86::run_avx512(task) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Kind::Avx2 => unsafe { x86::run_avx2(task) },
        Kind::Portable => task.run(Portable),
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl Lookup for Portable {
    #[inline(always)]
    fn count_below(self, thresholds: &Thresholds, value: f32) -> u32 {
        thresholds.0.iter().map(|&threshold| u32::from(threshold < value)).sum()
    }

    #[inline(always)]
    fn gather(self, ranks: &Ranks, features: &Lanes) -> Lanes {
        features.map(|feature| ranks.0[usize::from(feature) % ranks.0.len()])
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Lanes, Lookup, Ranks, Task, Thresholds};

    #[target_feature(enable = "avx512vbmi,avx512bw,popcnt")]
    pub fn run_avx512(task: Task) {
        task.run(Avx512);
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub fn run_avx2(task: Task) {
        task.run(Avx2);
    }

    #[derive(Clone, Copy)]
    struct Avx512;

    impl Lookup for Avx512 {
        #[inline(always)]
        fn count_below(self, thresholds: &Thresholds, value: f32) -> u32 {
            // SAFETY: only `run_avx512` makes this type. The cast is between plain numbers of equal size.
            unsafe {
                let thresholds = transmute::<[f32; 16], __m512>(thresholds.0);
                _mm512_cmp_ps_mask::<_CMP_LT_OQ>(thresholds, _mm512_set1_ps(value)).count_ones()
            }
        }

        #[inline(always)]
        fn gather(self, ranks: &Ranks, features: &Lanes) -> Lanes {
            // SAFETY: as above.
            unsafe {
                let [low, high] = transmute::<Ranks, [__m512i; 2]>(*ranks);
                transmute(_mm512_permutex2var_epi8(low, transmute::<Lanes, __m512i>(*features), high))
            }
        }
    }

    #[derive(Clone, Copy)]
    struct Avx2;

    impl Lookup for Avx2 {
        #[inline(always)]
        fn count_below(self, thresholds: &Thresholds, value: f32) -> u32 {
            // SAFETY: only `run_avx2` makes this type. The cast is between plain numbers of equal size.
            unsafe {
                let mut count = 0;
                for half in transmute::<[f32; 16], [__m256; 2]>(thresholds.0) {
                    count += _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(half, _mm256_set1_ps(value))).count_ones();
                }
                count
            }
        }

        #[inline(always)]
        fn gather(self, ranks: &Ranks, features: &Lanes) -> Lanes {
            // SAFETY: as above.
            unsafe {
                let tables = transmute::<Ranks, [__m128i; 8]>(*ranks);
                let mut halves = transmute::<Lanes, [__m256i; 2]>(*features);
                for half in &mut halves {
                    // A shuffle reaches 16 bytes and gives 0 for a negative index. So table t answers for features
                    // from 16t on, and holds the difference to the table before it.
                    let (mut index, mut found, mut previous) = (*half, _mm256_setzero_si256(), _mm_setzero_si128());
                    for table in tables {
                        let change = _mm256_broadcastsi128_si256(_mm_xor_si128(table, previous));
                        found = _mm256_xor_si256(found, _mm256_shuffle_epi8(change, index));
                        (index, previous) = (_mm256_sub_epi8(index, _mm256_set1_epi8(16)), table);
                    }
                    *half = found;
                }
                transmute(halves)
            }
        }
    }
}
