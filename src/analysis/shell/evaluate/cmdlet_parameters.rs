//! Sorts a cmdlet's arguments into its parameters, as PowerShell does: case does not count, and the start of a name is
//! enough.

/// The parameters that take a value, among those of the cmdlets that the analysis knows. Where a start fits several,
/// the first is meant.
const WITH_VALUE: &str = "path literalpath lp pspath filepath destination value inputobject include exclude filter \
    pattern childpath argumentlist args command encoding erroraction ea errorvariable warningaction wa outvariable \
    depth totalcount head tail first last context workingdirectory foregroundcolor backgroundcolor attributes \
    itemtype type name";
/// The switches whose names start like one of those above, or that a caller asks for. They win.
const SWITCHES: &str = "recurse force file directory whatif wi append confirm wait";
const PATH_PARAMETERS: [&str; 5] = ["path", "literalpath", "lp", "pspath", "filepath"];

#[derive(Default)]
pub(super) struct Parameters<'a> {
    /// Each parameter by its full name, with its value. A switch has an empty one.
    named: Vec<(&'static str, &'a str)>,
    pub(super) positional: Vec<&'a str>,
}

impl<'a> Parameters<'a> {
    pub(super) fn bind(arguments: &'a [String]) -> Self {
        let mut parameters = Self::default();
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(written) = word.strip_prefix('-') else {
                parameters.positional.push(word);
                continue;
            };
            let (start, attached_value) = match written.split_once(':') {
                Some((start, value)) => (start, Some(value)),
                None => (written, None),
            };
            // On Linux and macOS, `rm` is the system's own program.
            let start = if ["rf", "fr"].contains(&start) { "recurse" } else { start };
            if let Some(switch) = full_name(SWITCHES, start) {
                if attached_value != Some("false") {
                    parameters.named.push((switch, ""));
                }
            } else if let Some(name) = full_name(WITH_VALUE, start) {
                parameters.named.extend(attached_value.or_else(|| words.next()).map(|value| (name, value)));
            }
        }
        parameters
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.value(&[name]).is_some()
    }

    /// The value of a parameter that has any of these names.
    pub(super) fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.named.iter().find(|(name, _)| names.contains(name)).map(|(_, value)| *value)
    }

    /// The value of a parameter that may go without its name. That value is then no longer among the positional ones.
    pub(super) fn take(&mut self, names: &[&str]) -> Option<&'a str> {
        let named = self.value(names);
        if named.is_some() || self.positional.is_empty() { named } else { Some(self.positional.remove(0)) }
    }

    pub(super) fn take_path(&mut self) -> Option<&'a str> {
        self.take(&PATH_PARAMETERS)
    }
}

fn full_name(names: &'static str, start: &str) -> Option<&'static str> {
    let start = start.to_lowercase();
    names.split_whitespace().find(|name| !start.is_empty() && name.starts_with(&start))
}
