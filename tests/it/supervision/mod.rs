//! Upstreams that start slowly, fail, misbehave and come back.
