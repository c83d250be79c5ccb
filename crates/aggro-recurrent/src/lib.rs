//! The BiGRU and the hierarchical GRU/LSTM, on burn with fused scans.
