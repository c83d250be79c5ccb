//! The container of aggro-profile's model files: checked, versioned and saved atomically.
