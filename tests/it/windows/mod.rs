//! The Windows programs under wine, and the PowerShell parts under PowerShell for Linux. `scripts/other-systems` builds
//! what these tests need, and runs them.

mod generator;
mod guards;
mod installer;
mod wine;
mod wiring;
