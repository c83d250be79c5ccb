//! The product of rounded rows and weights. One tile serves every instruction set, each of which
//! brings its own dot product of four bytes.
#![allow(unsafe_code)]

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::rows::Rows;
use super::{BAND, GROUP, PANEL, QUAD, QuantizedDense};
use crate::InstructionSet;
use crate::blocks::{load_some, prefetch, store_some};

/// The bytes of one quad of each column in a band.
const LINE_BYTES: usize = BAND * QUAD;

/// Multiplies the four unsigned bytes in each lane by four signed ones, and adds them up.
trait Dot<S: Simd>: Copy {
    /// How many times [`add`](Self::add) may be called before [`widen`](Self::widen), if there is a limit.
    const QUADS: Option<usize> = None;
    /// What it takes off each unsigned byte.
    const OFFSET: i32 = 0;

    fn add(self, sum: S::i32s, left: S::i32s, right: S::i32s) -> S::i32s;

    /// The 32-bit value of a sum.
    #[inline(always)]
    fn widen(self, sum: S::i32s) -> S::i32s {
        sum
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl<S: Simd> Dot<S> for Portable {
    #[inline(always)]
    fn add(self, sum: S::i32s, left: S::i32s, right: S::i32s) -> S::i32s {
        let (left, right) = (left.bitcast::<S::i16s>(), right.bitcast::<S::i16s>());
        let even = (left & 0xff).pairwise_dot_product((right << 8) >> 8);
        let odd = ((left >> 8) & 0xff).pairwise_dot_product(right >> 8);
        sum + even + odd
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        _mm256_add_epi16, _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16,
        _mm512_dpbusd_epi32,
    };

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, i32x8, i32x16};

    use super::super::GROUP_QUADS;
    use super::Dot;

    impl Dot<Self> for Avx512 {
        #[inline(always)]
        fn add(self, sum: i32x16<Self>, left: i32x16<Self>, right: i32x16<Self>) -> i32x16<Self> {
            // SAFETY: `self` is the proof that the processor has this level, which includes VNNI.
            unsafe { _mm512_dpbusd_epi32(sum.into(), left.into(), right.into()) }.simd_into(self)
        }
    }

    /// Its sums are pairs of 16-bit ones, which the rounding of the weights keeps from overflowing.
    impl Dot<Self> for Avx2 {
        const QUADS: Option<usize> = Some(GROUP_QUADS);

        #[inline(always)]
        fn add(self, sum: i32x8<Self>, left: i32x8<Self>, right: i32x8<Self>) -> i32x8<Self> {
            // SAFETY: `self` is the proof that the processor has AVX2.
            unsafe { _mm256_add_epi16(sum.into(), _mm256_maddubs_epi16(left.into(), right.into())) }
                .simd_into(self)
        }

        #[inline(always)]
        fn widen(self, sum: i32x8<Self>) -> i32x8<Self> {
            // SAFETY: as above.
            unsafe { _mm256_madd_epi16(sum.into(), _mm256_set1_epi16(1)) }.simd_into(self)
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::int32x4_t;
    use std::arch::{asm, is_aarch64_feature_detected};

    use fearless_simd::prelude::*;
    use fearless_simd::{Neon, i32x4};

    use super::{Dot, Product};

    /// The proof that the processor has `sdot`.
    #[derive(Clone, Copy)]
    pub(super) struct DotProduct(Neon);

    impl DotProduct {
        pub fn detect(neon: Neon) -> Option<Self> {
            is_aarch64_feature_detected!("dotprod").then_some(Self(neon))
        }

        pub fn run(self, product: &mut Product<'_>) {
            #[target_feature(enable = "dotprod")]
            fn run(dot: DotProduct, product: &mut Product<'_>) {
                product.run::<_, _, 4>(dot.0, dot);
            }
            // SAFETY: `self` is the proof of the feature.
            unsafe { run(self, product) }
        }
    }

    /// Both of its operands are signed, so the left one is moved down by 128.
    impl Dot<Neon> for DotProduct {
        const OFFSET: i32 = 128;

        #[inline(always)]
        fn add(self, sum: i32x4<Neon>, left: i32x4<Neon>, right: i32x4<Neon>) -> i32x4<Neon> {
            let left = left ^ i32::from_ne_bytes([0x80; 4]);
            // SAFETY: `self` is the proof of the feature.
            unsafe { sdot(sum.into(), left.into(), right.into()) }.simd_into(self.0)
        }
    }

    /// Its intrinsic is not stable yet.
    #[inline]
    #[target_feature(enable = "dotprod")]
    fn sdot(mut sum: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
        // SAFETY: it touches only these registers.
        unsafe {
            asm!(
                "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                inout(vreg) sum, in(vreg) left, in(vreg) right,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sum
    }
}

impl QuantizedDense {
    /// `output = rows · self + bias`.
    #[cfg_attr(
        not(any(target_arch = "x86_64", target_arch = "aarch64")),
        expect(unused_variables, reason = "only the portable code is left")
    )]
    pub(super) fn multiply_into(
        &self,
        set: InstructionSet,
        rows: &Rows,
        bias: &[f32],
        output: &mut [f32],
    ) {
        let columns = self.scales.len();
        assert!(rows.depth == self.depth && bias.len() == columns);
        assert_eq!(output.len(), rows.len() * columns);
        let mut product = Product {
            dense: self,
            weights: self.values(),
            depth: self.depth.next_multiple_of(GROUP),
            rows,
            bias,
            output,
        };
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = set.0.as_avx512() {
            return simd.vectorize(
                #[inline(always)]
                || product.run::<_, _, 4>(simd, simd),
            );
        } else if let Some(simd) = set.0.as_avx2() {
            return simd.vectorize(
                #[inline(always)]
                || product.run::<_, _, 2>(simd, simd),
            );
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(dot) = set.0.as_neon().and_then(arm::DotProduct::detect) {
            return dot.run(&mut product);
        }
        dispatch!(fearless_simd::Level::baseline(), simd => product.run::<_, _, 2>(simd, Portable));
    }
}

struct Product<'a> {
    dense: &'a QuantizedDense,
    weights: &'a [i8],
    /// With its padding.
    depth: usize,
    rows: &'a Rows,
    bias: &'a [f32],
    output: &'a mut [f32],
}

#[allow(
    clippy::needless_range_loop,
    reason = "constant ranges unroll into registers"
)]
impl Product<'_> {
    /// All the rows pass over `VECTORS` vectors of columns, while the next ones are fetched.
    #[inline(always)]
    fn run<S: Simd, D: Dot<S>, const VECTORS: usize>(&mut self, simd: S, dot: D) {
        let width = VECTORS * S::i32s::LEN;
        const { assert!(PANEL.is_multiple_of(VECTORS * S::i32s::LEN)) };
        for column in (0..self.bias.len()).step_by(width) {
            let (mut row, mut ahead) = (0, (column + width) * self.depth);
            let end = ahead + width * self.depth;
            while row < self.rows.len() {
                let next = self.weights.as_ptr().wrapping_add(ahead.min(end));
                row += match self.rows.len() - row {
                    6 | 7 | 9.. => self.tile::<S, D, 6, VECTORS>(simd, dot, row, column, next),
                    4.. => self.tile::<S, D, 4, VECTORS>(simd, dot, row, column, next),
                    2.. => self.tile::<S, D, 2, VECTORS>(simd, dot, row, column, next),
                    _ => self.tile::<S, D, 1, VECTORS>(simd, dot, row, column, next),
                };
                ahead += self.depth / D::QUADS.unwrap_or(1) * BAND;
            }
        }
    }

    /// Computes `ROWS` rows of `VECTORS` vectors, and gives `ROWS`.
    #[inline(always)]
    fn tile<S: Simd, D: Dot<S>, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        dot: D,
        row: usize,
        column: usize,
        ahead: *const i8,
    ) -> usize {
        let (lanes, depth, quads) = (S::i32s::LEN, self.depth, D::QUADS.unwrap_or(1));
        let left = &self.rows.bytes[row * depth..][..ROWS * depth];
        let mut right = [self.weights; VECTORS];
        for v in 0..VECTORS {
            let (band, lane) = ((column + v * lanes) / BAND, (column + v * lanes) % BAND);
            right[v] = &self.weights[band * BAND * depth..][..BAND * depth][lane * QUAD..];
        }
        let zeros = [[S::i32s::splat(simd, 0); VECTORS]; ROWS];
        let mut sums = zeros;
        for step in 0..depth / QUAD / quads {
            prefetch(ahead.wrapping_add(step * LINE_BYTES));
            let mut narrow = if D::QUADS.is_some() { zeros } else { sums };
            for quad in 0..quads {
                let quad = step * quads + quad;
                let mut weights = zeros[0];
                for v in 0..VECTORS {
                    let at = quad * LINE_BYTES;
                    // SAFETY: a band has `depth / QUAD` lines, and `lanes` divides `BAND` and `lane`,
                    // so the vector lies within line number `quad`.
                    let bytes = unsafe { right[v].get_unchecked(at..at + lanes * QUAD) };
                    weights[v] = S::i8s::from_slice(simd, bytes).bitcast();
                }
                for r in 0..ROWS {
                    // SAFETY: `left` has `ROWS` rows of `depth / QUAD` quads.
                    let inputs = unsafe {
                        let at = left.as_ptr().add(r * depth + quad * QUAD);
                        at.cast::<i32>().read_unaligned()
                    };
                    let inputs = S::i32s::splat(simd, inputs);
                    for v in 0..VECTORS {
                        narrow[r][v] = dot.add(narrow[r][v], inputs, weights[v]);
                    }
                }
            }
            for r in 0..ROWS {
                for v in 0..VECTORS {
                    sums[r][v] = match D::QUADS {
                        Some(_) => sums[r][v] + dot.widen(narrow[r][v]),
                        None => narrow[r][v],
                    };
                }
            }
        }

        let columns = self.bias.len();
        if column + VECTORS * lanes <= columns {
            let whole = |v| column + v * lanes..column + (v + 1) * lanes;
            self.write::<S, D, ROWS, VECTORS>(simd, sums, row, column, whole);
        } else {
            let cut = |v: usize| (column + v * lanes).min(columns);
            self.write::<S, D, ROWS, VECTORS>(simd, sums, row, column, |v| cut(v)..cut(v + 1));
        }
        ROWS
    }

    /// Scales a tile's sums into the output. `place` gives the columns of each vector that exist.
    #[inline(always)]
    fn write<S: Simd, D: Dot<S>, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        sums: [[S::i32s; VECTORS]; ROWS],
        row: usize,
        column: usize,
        place: impl Fn(usize) -> std::ops::Range<usize>,
    ) {
        let (lanes, columns) = (S::i32s::LEN, self.bias.len());
        let inputs = &self.rows.scales[row..][..ROWS];
        for v in 0..VECTORS {
            let totals =
                S::i32s::from_slice(simd, &self.dense.totals[column + v * lanes..][..lanes]);
            let scales = load_some(simd, &self.dense.scales[place(v)]);
            let bias = load_some(simd, &self.bias[place(v)]);
            for r in 0..ROWS {
                let sum = sums[r][v] - totals * (inputs[r].zero - D::OFFSET);
                let result = S::f32s::float_from(sum).mul_add(scales * inputs[r].step, bias);
                store_some::<S>(result, &mut self.output[(row + r) * columns..][place(v)]);
            }
        }
    }
}
