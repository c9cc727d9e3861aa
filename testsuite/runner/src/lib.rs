//! A DejaGnu-like test runner for C compilers.
