//! Warm JVMs that compile, test and trace.
