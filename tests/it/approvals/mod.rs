//! Holds through the gateway: what an approval covers, and what survives.
