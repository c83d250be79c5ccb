//! A table of vectors that several threads update at once, without locks.
//!
//! This is Hogwild (Niu et al. 2011): two threads may touch one row at the same moment, and then an
//! update is lost or a row is read half updated, which gradient descent absorbs. Rust has no atomic
//! vector access, and its memory model leaves such a race undefined. What confines it here: every
//! access through a shared reference is volatile, so the compiler neither repeats, drops nor assumes
//! anything of it; any bits are a valid `f32`; and no value read ever becomes an index or a length.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::collections::TryReserveError;

use fearless_simd::prelude::*;

use crate::matrix::LINE;

/// One cache line of a row.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Line(UnsafeCell<[f32; LINE]>);

// SAFETY: shared access goes through `load` and `store` alone, on the terms at the top of this file.
unsafe impl Sync for Line {}

impl Line {
    #[inline(always)]
    fn vector<S: Simd>(&self, at: usize) -> *mut S::f32s {
        const {
            assert!(size_of::<S::f32s>() == S::f32s::LEN * size_of::<f32>());
            assert!(align_of::<S::f32s>() <= size_of::<S::f32s>());
        }
        assert!(at.is_multiple_of(S::f32s::LEN) && at + S::f32s::LEN <= LINE);
        self.0.get().cast::<f32>().wrapping_add(at).cast()
    }

    /// The vector that starts at float `at`. The token shows that the processor has such vectors.
    #[inline(always)]
    pub fn load<S: Simd>(&self, _: S, at: usize) -> S::f32s {
        // SAFETY: `vector` checks that the pointer is aligned, inside the line, and to nothing but
        // floats. For races, see the top of this file.
        unsafe { self.vector::<S>(at).read_volatile() }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&self, at: usize, value: S::f32s) {
        // SAFETY: as in `load`; the `UnsafeCell` permits the write.
        unsafe { self.vector::<S>(at).write_volatile(value) }
    }

    /// Asks for the line ahead of its use.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch changes nothing and cannot fault, and every x86-64 processor has it.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.0.get().cast());
        }
    }
}

/// Rows of floats, each padded with zeros to whole cache lines.
#[derive(Debug)]
pub struct Table {
    lines: Vec<Line>,
    dimensions: usize,
}

impl Table {
    /// A table of zeros, unless the memory is refused.
    pub fn zeros(rows: usize, dimensions: usize) -> Result<Self, TryReserveError> {
        let count = rows.saturating_mul(dimensions.div_ceil(LINE));
        let mut lines = Vec::new();
        lines.try_reserve_exact(count)?;
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(lines.spare_capacity_mut());
        lines.resize_with(count, Line::default);
        Ok(Self { lines, dimensions })
    }

    /// The values of a row, to set before training or to collect after it.
    pub fn row_mut(&mut self, row: usize) -> impl Iterator<Item = &mut f32> {
        let width = self.lines_per_row();
        let lines = self.lines[row * width..][..width].iter_mut();
        lines
            .flat_map(|line| line.0.get_mut())
            .take(self.dimensions)
    }

    #[inline(always)]
    pub(super) fn lines_per_row(&self) -> usize {
        self.dimensions.div_ceil(LINE)
    }

    /// `width` is [`lines_per_row`](Self::lines_per_row), which the caller may know as a constant.
    #[inline(always)]
    pub(super) fn row(&self, row: u32, width: usize) -> &[Line] {
        &self.lines[row as usize * width..][..width]
    }
}

/// Rows are visited at random, and with small pages nearly every visit misses the address cache.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(memory: &mut [std::mem::MaybeUninit<Line>]) {
    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: std::ffi::c_int = 14;
    unsafe extern "C" {
        fn madvise(
            start: *mut std::ffi::c_void,
            length: usize,
            advice: std::ffi::c_int,
        ) -> std::ffi::c_int;
    }
    let unaligned = memory.as_ptr().align_offset(HUGE_PAGE).min(memory.len());
    let pages = &mut memory[unaligned..];
    let length = size_of_val(pages) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range lies inside `memory`, and this advice leaves its contents alone. A refusal
    // costs only speed.
    unsafe { madvise(pages.as_mut_ptr().cast(), length, MADV_HUGEPAGE) };
}
