//! Tests of aggro-profile as an application meets it.
