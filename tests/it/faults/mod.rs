//! Limits, bad input and the fault simulation.
