//! The gateway as an HTTP service, and as a library.
