//! Precision, recall, F1, AUC, confusion matrices and bootstrap intervals.
