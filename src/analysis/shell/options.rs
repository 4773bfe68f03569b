//! Splits a program's arguments into options and operands, as getopt does.

#[derive(Default)]
pub(crate) struct Parsed<'a> {
    pub(crate) options: Vec<Opt<'a>>,
    pub(crate) operands: Vec<&'a str>,
}

pub(crate) struct Opt<'a> {
    /// Without dashes. A shortened long option that takes a value has its full name.
    pub(crate) name: &'a str,
    pub(crate) is_long: bool,
    pub(crate) value: Option<&'a str>,
}

impl<'a> Parsed<'a> {
    pub(crate) fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|option| names.contains(&option.name))
    }

    pub(crate) fn values(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(|option| names.contains(&option.name)).filter_map(|option| option.value)
    }
}

/// `short` and `long` are the options that take a value. In `short`, a letter before `?` takes one only if it is attached.
pub(crate) fn parse<'a>(arguments: &'a [String], short: &str, long: &[&'a str]) -> Parsed<'a> {
    read(arguments, short, long, false).0
}

/// Stops at the first operand, as a program that runs another does, and returns the words from there on.
pub(crate) fn leading<'a>(arguments: &'a [String], short: &str, long: &[&'a str]) -> (Parsed<'a>, &'a [String]) {
    read(arguments, short, long, true)
}

fn read<'a>(
    arguments: &'a [String],
    short: &str,
    long: &[&'a str],
    stop_at_operand: bool,
) -> (Parsed<'a>, &'a [String]) {
    let (mut parsed, mut words) = (Parsed::default(), arguments.iter());
    loop {
        let rest = words.as_slice();
        let Some(word) = words.next() else { return (parsed, rest) };
        if word == "--" || word == "--end-of-options" {
            parsed.operands.extend(words.clone().map(String::as_str));
            return (parsed, words.as_slice());
        } else if let Some(option) = word.strip_prefix("--") {
            let (name, attached) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            let full = long
                .iter()
                .find(|full| **full == name)
                .or_else(|| long.iter().find(|full| name.len() > 2 && full.starts_with(name)));
            let value = attached.or_else(|| full.and_then(|_| words.next()).map(String::as_str));
            parsed.options.push(Opt { name: full.copied().unwrap_or(name), is_long: true, value });
        } else if let Some(cluster) = word.strip_prefix('-').filter(|cluster| !cluster.is_empty()) {
            for (at, letter) in cluster.char_indices() {
                let (name, attached) = cluster[at..].split_at(letter.len_utf8());
                let takes = short.split_once(letter).map(|(_, after)| after.starts_with('?'));
                let value = match takes {
                    Some(false) if attached.is_empty() => words.next().map(String::as_str),
                    takes => takes.map(|_| attached),
                };
                parsed.options.push(Opt { name, is_long: false, value });
                if takes.is_some() {
                    break;
                }
            }
        } else if stop_at_operand {
            return (parsed, rest);
        } else {
            parsed.operands.push(word);
        }
    }
}
