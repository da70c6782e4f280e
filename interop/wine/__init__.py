"""Tests of the Windows build. `interop/on-wine` runs them."""
