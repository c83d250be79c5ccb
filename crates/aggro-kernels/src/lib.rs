//! SIMD kernels for recurrent scans and word-vector training.
