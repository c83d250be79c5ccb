//! Which vector instructions a kernel runs on.

use fearless_simd::Level;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(pub(crate) Level);

impl InstructionSet {
    /// The widest one.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// All of them, the portable one first, so that they can be compared.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let wider = [
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let wider = [Some(best)];
        let all = [Level::baseline()]
            .into_iter()
            .chain(wider.into_iter().flatten());
        all.map(Self).collect()
    }
}
