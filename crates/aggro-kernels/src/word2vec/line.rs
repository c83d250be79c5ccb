//! A cache line of floats that threads read and write at once.
//!
//! Each float is a relaxed atomic, so threads may lose each other's updates, but never race. Rust
//! has no atomic vectors, and does not merge atomic accesses. So where there is a vector move, it
//! stands in for them as inline assembly: it reads or writes each aligned float whole, in no set
//! order, which is all that the relaxed accesses promise.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;

use crate::matrix::LINE;

#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Line([AtomicU32; LINE]);

impl Line {
    /// The vector that starts at float `at`.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> S::f32s {
        let cells = &self.0[at..][..S::f32s::LEN];
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if let Some(vector) = moves::load(simd, cells) {
            return vector;
        }
        S::f32s::from_fn(simd, |lane| f32::from_bits(cells[lane].load(Relaxed)))
    }

    #[inline(always)]
    #[allow(unused_variables, reason = "only vector moves need `simd`")]
    pub fn store<S: Simd>(&self, simd: S, at: usize, vector: S::f32s) {
        let cells = &self.0[at..][..S::f32s::LEN];
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if moves::store(simd, cells, vector) {
            return;
        }
        for (cell, value) in cells.iter().zip(vector.as_slice()) {
            cell.store(value.to_bits(), Relaxed);
        }
    }

    pub fn values_mut(&mut self) -> &mut [f32; LINE] {
        // SAFETY: an `AtomicU32` has the layout of an `f32`, any bits are valid for both, and the
        // borrow is exclusive.
        unsafe { &mut *self.0.as_mut_ptr().cast() }
    }

    /// Asks for the line ahead of its use.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch changes nothing and cannot fault, and every x86-64 processor has it.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.0.as_ptr().cast());
        }
    }
}

/// Defines `moves::load` and `moves::store`, which decline a level that is not listed.
#[allow(unused_macros, reason = "some processors have no vector moves here")]
macro_rules! vector_moves {
    ($($level:ident: $feature:literal, $vector:ident in $class:ident, $load:literal, $store:literal;)+) => {
        mod moves {
            use std::arch::asm;
            use std::mem::transmute_copy;
            use std::sync::atomic::AtomicU32;

            use fearless_simd::Level;
            use fearless_simd::prelude::*;

            #[inline(always)]
            pub fn load<S: Simd>(simd: S, cells: &[AtomicU32]) -> Option<S::f32s> {
                assert_eq!(size_of_val(cells), size_of::<S::f32s>());
                match simd.level() {
                    $(Level::$level(_) if size_of_val(cells) == size_of::<super::$vector>() => {
                        #[target_feature(enable = $feature)]
                        #[inline]
                        unsafe fn load(from: *const AtomicU32) -> super::$vector {
                            let vector;
                            // SAFETY: the caller's pointer is to a vector of atomics.
                            unsafe {
                                asm!($load, v = out($class) vector, p = in(reg) from, options(readonly, nostack, preserves_flags));
                            }
                            vector
                        }
                        // SAFETY: `simd` proves the level, which has the feature. The cells and both
                        // vectors are floats, and of one size.
                        Some(unsafe { transmute_copy(&load(cells.as_ptr())) })
                    })+
                    #[allow(unreachable_patterns)]
                    _ => None,
                }
            }

            #[inline(always)]
            pub fn store<S: Simd>(simd: S, cells: &[AtomicU32], vector: S::f32s) -> bool {
                assert_eq!(size_of_val(cells), size_of::<S::f32s>());
                match simd.level() {
                    $(Level::$level(_) if size_of_val(cells) == size_of::<super::$vector>() => {
                        #[target_feature(enable = $feature)]
                        #[inline]
                        unsafe fn store(to: *const AtomicU32, vector: super::$vector) {
                            // SAFETY: the caller's pointer is to a vector of atomics, which may be
                            // written while they are shared.
                            unsafe {
                                asm!($store, v = in($class) vector, p = in(reg) to, options(nostack, preserves_flags));
                            }
                        }
                        // SAFETY: as in `load`.
                        unsafe { store(cells.as_ptr(), transmute_copy(&vector)) };
                        true
                    })+
                    #[allow(unreachable_patterns)]
                    _ => false,
                }
            }
        }
    };
}

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::float32x4_t;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128, __m256, __m512};

#[cfg(target_arch = "x86_64")]
vector_moves! {
    Avx512: "avx512f", __m512 in zmm_reg, "vmovups {v}, [{p}]", "vmovups [{p}], {v}";
    Avx2: "avx", __m256 in ymm_reg, "vmovups {v}, [{p}]", "vmovups [{p}], {v}";
    Sse4_2: "sse", __m128 in xmm_reg, "movups {v}, [{p}]", "movups [{p}], {v}";
}

#[cfg(target_arch = "aarch64")]
vector_moves! {
    Neon: "neon", float32x4_t in vreg, "ld1 {{{v:v}.4s}}, [{p}]", "st1 {{{v:v}.4s}}, [{p}]";
}
