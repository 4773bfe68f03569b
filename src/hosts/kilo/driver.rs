//! Runs Kilo CLI headless, as OpenCode is run.

use super::super::opencode::driver::Opencode;

/// Kilo asks before most shell commands, and without `--auto` a headless session ends at the first question.
pub(crate) const KILO: Opencode = Opencode {
    program: "kilo",
    config_variable: "KILO_CONFIG_CONTENT",
    run_flags: &["--auto"],
    lists_models_offline: false,
};
