//! A table of vectors that several threads update at once, without locks.
//!
//! This is Hogwild (Niu et al. 2011): two threads may touch one row at the same moment, and then an
//! update is lost or a row is read half updated, which gradient descent absorbs.

use std::collections::TryReserveError;

use super::line::Line;
use crate::matrix::LINE;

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
        lines.flat_map(Line::values_mut).take(self.dimensions)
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
#[allow(unsafe_code)]
fn ask_for_huge_pages(memory: &mut [std::mem::MaybeUninit<Line>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let unaligned = memory.as_ptr().align_offset(HUGE_PAGE).min(memory.len());
    let pages = &mut memory[unaligned..];
    let length = size_of_val(pages) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range lies inside `memory`, and this advice leaves its contents alone. A refusal
    // costs only speed.
    unsafe { libc::madvise(pages.as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
}
