//! The array libraries that xpcheck knows.
