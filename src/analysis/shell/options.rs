//! Splits a program's arguments into options and operands, as getopt does.
//!
//! The caller lists only the options that take a value, in a `ValueOptions`. Every other option is a flag.

use std::slice::Iter;

/// A long option may be shortened to this many characters.
const SHORTEST_ABBREVIATION: usize = 3;

/// Reads all the arguments. Options may stand anywhere before `--`.
pub(crate) fn parse(arguments: &[String], value_options: ValueOptions) -> Parsed<'_> {
    let mut reader = Reader::new(arguments, value_options);
    while reader.read_up_to_operand() == Stop::Operand {
        reader.parsed.operands.extend(reader.words.next().map(String::as_str));
    }
    reader.parsed
}

/// Reads only the options before the first operand, as `sudo` does: in `sudo -u me rm -f x`, `-f` belongs to `rm`.
/// Returns the options, and the words from the first operand on.
pub(crate) fn parse_leading(arguments: &[String], value_options: ValueOptions) -> (Parsed<'_>, &[String]) {
    let mut reader = Reader::new(arguments, value_options);
    reader.read_up_to_operand();
    (reader.parsed, reader.words.as_slice())
}

/// The words from the first operand on.
pub(super) fn skip_leading(arguments: &[String], value_options: ValueOptions) -> &[String] {
    let (_, rest) = parse_leading(arguments, value_options);
    rest
}

/// The word after each of these `options`, for a program whose long options have one dash, as in `-out FILE`.
pub(crate) fn words_after<'a>(arguments: &'a [String], options: &[&str]) -> Vec<&'a str> {
    arguments.windows(2).filter(|pair| options.contains(&pair[0].as_str())).map(|pair| pair[1].as_str()).collect()
}

/// The options of a program that take a value.
#[derive(Clone, Copy)]
pub(crate) struct ValueOptions {
    short: &'static str,
    long: &'static [&'static str],
}

impl ValueOptions {
    /// For a program whose options are all flags.
    pub(crate) const NONE: Self = Self::short_and_long("", &[]);

    /// `short` holds one letter for each short option, and `long` the names of the long ones, without dashes.
    ///
    /// A `?` after a letter makes its value optional, so that it counts only when attached. With `"mS?"`, each of
    /// `-m text`, `-mtext` and `-Skey` has a value, while in `-S key` the second word is an operand.
    pub(crate) const fn short_and_long(short: &'static str, long: &'static [&'static str]) -> Self {
        Self { short, long }
    }

    /// Like `short_and_long`, for a program whose long options are all flags.
    pub(crate) const fn short(letters: &'static str) -> Self {
        Self::short_and_long(letters, &[])
    }

    /// Like `short_and_long`, for a program whose short options are all flags.
    pub(crate) const fn long(names: &'static [&'static str]) -> Self {
        Self::short_and_long("", names)
    }

    fn kind_of(self, letter: char) -> ShortKind {
        match self.short.split_once(letter) {
            None => ShortKind::Flag,
            Some((_, after)) if after.starts_with('?') => ShortKind::OptionalValue,
            Some(_) => ShortKind::RequiredValue,
        }
    }

    /// The listed long option that `name` spells out or abbreviates.
    fn full_name(self, name: &str) -> Option<&'static str> {
        let exact = self.long.iter().copied().find(|full| *full == name);
        if exact.is_some() || name.len() < SHORTEST_ABBREVIATION {
            return exact;
        }
        self.long.iter().copied().find(|full| full.starts_with(name))
    }
}

/// Whether a short option takes a value.
enum ShortKind {
    Flag,
    OptionalValue,
    RequiredValue,
}

/// A program's options and operands, each in the order given.
#[derive(Default)]
pub(crate) struct Parsed<'a> {
    pub(crate) options: Vec<ParsedOption<'a>>,
    pub(crate) operands: Vec<&'a str>,
}

impl<'a> Parsed<'a> {
    /// Whether an option with any of these names is given.
    pub(crate) fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|option| names.contains(&option.name))
    }

    /// The values of all the options with these names.
    pub(crate) fn values(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(|option| names.contains(&option.name)).filter_map(|option| option.value)
    }

    /// The first value that an option with any of these names has.
    pub(crate) fn first_value(&self, names: &[&str]) -> Option<&'a str> {
        self.values(names).next()
    }
}

/// One option as it was given.
pub(crate) struct ParsedOption<'a> {
    /// Its name without dashes. A shortened long option that takes a value has its full name.
    pub(crate) name: &'a str,
    pub(crate) is_long: bool,
    pub(crate) value: Option<&'a str>,
}

/// Goes through the arguments from left to right.
struct Reader<'a> {
    value_options: ValueOptions,
    /// The words that are not read yet.
    words: Iter<'a, String>,
    parsed: Parsed<'a>,
}

/// Why a run of options has ended.
#[derive(PartialEq)]
enum Stop {
    /// The next word is an operand, and more options may follow it.
    Operand,
    /// The words have run out, or `--` has made operands of all the rest.
    EndOfOptions,
}

impl<'a> Reader<'a> {
    fn new(arguments: &'a [String], value_options: ValueOptions) -> Self {
        Self { value_options, words: arguments.iter(), parsed: Parsed::default() }
    }

    /// Reads options for as long as there are any, and leaves the operand after them unread.
    fn read_up_to_operand(&mut self) -> Stop {
        while let Some(word) = self.words.as_slice().first() {
            if word == "-" || !word.starts_with('-') {
                return Stop::Operand;
            }
            self.words.next();
            if word == "--" || word == "--end-of-options" {
                self.parsed.operands.extend(self.words.clone().map(String::as_str));
                break;
            }
            match word.strip_prefix("--") {
                Some(option) => self.read_long(option),
                None => self.read_cluster(&word["-".len()..]),
            }
        }
        Stop::EndOfOptions
    }

    /// Reads what follows `--`: a name, or `name=value`.
    fn read_long(&mut self, option: &'a str) {
        let (name, mut value) = split_assignment(option);
        let full_name = self.value_options.full_name(name);
        if value.is_none() && full_name.is_some() {
            value = self.words.next().map(String::as_str);
        }
        self.parsed.options.push(ParsedOption { name: full_name.unwrap_or(name), is_long: true, value });
    }

    /// Reads the letters of a word such as `-rfo`. The first letter that takes a value takes the rest of the word.
    fn read_cluster(&mut self, cluster: &'a str) {
        for (at, letter) in cluster.char_indices() {
            let (name, attached) = cluster[at..].split_at(letter.len_utf8());
            let value = match self.value_options.kind_of(letter) {
                ShortKind::Flag => {
                    self.parsed.options.push(ParsedOption { name, is_long: false, value: None });
                    continue;
                }
                ShortKind::RequiredValue if attached.is_empty() => self.words.next().map(String::as_str),
                ShortKind::RequiredValue | ShortKind::OptionalValue => Some(attached),
            };
            self.parsed.options.push(ParsedOption { name, is_long: false, value });
            return;
        }
    }
}

/// Splits `name=value` in two. A word without `=` is a name that has no value.
pub(super) fn split_assignment(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
    }
}
