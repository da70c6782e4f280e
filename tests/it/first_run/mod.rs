//! What a newcomer runs first, and the examples in the docs.
