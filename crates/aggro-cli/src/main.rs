//! The `aggro` command.
fn main() {}
