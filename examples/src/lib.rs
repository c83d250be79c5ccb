//! Programs that use aggro-profile as an application would.
