//! The strongest feed profiler: linear models and a forest, stacked.
