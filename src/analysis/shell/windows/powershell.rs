//! Rewrites PowerShell's statements as POSIX ones. Every branch and block counts as taken.

use tree_sitter::Node;

use super::names::{self, CURRENT_ITEM, UNKNOWN_WORD};
use super::tokens::{Token, tokens, with_hard_words_hidden};
use super::words::{output_of, posix_word};
use crate::analysis::shell::limits::{Budget, MAX_DEPTH, TooComplex};
use crate::analysis::shell::syntax::{children, parse_with, text_of};
use crate::base::text::shell_quote;

/// Stands between the values of a list, which are one word.
const NEXT_VALUE: &str = "'\n'";
/// The properties of a file that give its path.
const PATH_PROPERTIES: [&str; 4] = ["fullname", "path", "name", "pspath"];
/// The ends of the names of .NET's methods, each with the command that does the same.
const METHODS: [(&str, &str); 8] = [
    ("io.directory]::delete", "Remove-Item -Recurse"),
    ("io.file]::delete", "Remove-Item"),
    ("io.file]::readalltext", "Get-Content"),
    ("io.file]::readalllines", "Get-Content"),
    ("io.file]::writealltext", "Set-Content"),
    ("io.path]::getfullpath", "Get-Item"),
    ("io.path]::gettemppath", "echo \"$TMPDIR\""),
    ("io.path]::gettempfilename", "New-TemporaryFile"),
];

type Rewritten = Result<String, TooComplex>;

/// The POSIX statements that do what `source` does.
pub(in crate::analysis::shell) fn as_posix(source: &str, budget: &mut Budget) -> Rewritten {
    Rewriter { source, budget, depth: 0 }.whole_text()
}

struct Rewriter<'a> {
    source: &'a str,
    budget: &'a mut Budget,
    depth: usize,
}

impl Rewriter<'_> {
    fn whole_text(&mut self) -> Rewritten {
        let language = tree_sitter_powershell::LANGUAGE.into();
        let tree = parse_with(&language, &with_hard_words_hidden(self.source), self.budget)?;
        if tree.root_node().has_error() { self.word_by_word() } else { self.statement(tree.root_node()) }
    }

    /// Where the grammar fails, each run of words is taken for a command.
    fn word_by_word(&mut self) -> Rewritten {
        let mut posix = String::new();
        let mut words = Vec::new();
        for token in tokens(self.source).into_iter().chain([Token::Separator("\n")]) {
            match token {
                // What stands before it is a variable, and what follows is a command.
                Token::Word("=") => words.clear(),
                Token::Word(word) => words.push(word),
                Token::Separator(",") | Token::Gap(_) => {}
                Token::Separator(separator) => {
                    let Some((name, arguments)) = words.split_first() else { continue };
                    posix += &self.program(name)?;
                    for argument in arguments {
                        posix += &format!(" {}", self.argument(argument)?);
                    }
                    posix += if separator == "|" { " | " } else { "\n" };
                    words.clear();
                }
            }
        }
        Ok(posix.trim_end_matches(" | ").to_owned())
    }

    /// Runs `step` one level deeper, if the limits allow that.
    fn nested(&mut self, step: impl FnOnce(&mut Self) -> Rewritten) -> Rewritten {
        self.budget.spend(0)?;
        if self.depth >= MAX_DEPTH {
            return Err(TooComplex::Depth);
        }
        self.depth += 1;
        let rewritten = step(self)?;
        self.depth -= 1;
        Ok(rewritten)
    }

    fn statement(&mut self, node: Node<'_>) -> Rewritten {
        self.nested(|rewriter| {
            let node = innermost(node, "pipeline_chain");
            match (node.kind(), &children(node)[..]) {
                ("pipeline_chain", stages) => rewriter.pipeline(stages),
                ("assignment_expression", [variable, _, value]) => {
                    let value = output_of(&rewriter.statement(*value)?);
                    Ok(names::assignment(rewriter.variable_name(*variable), &value))
                }
                ("foreach_statement", [.., variable, list, body]) => {
                    let list = output_of(&rewriter.statement(*list)?);
                    let start = names::assignment(rewriter.variable_name(*variable), &list);
                    Ok(format!("{start}\n{}", rewriter.statement(*body)?))
                }
                _ => rewriter.statements_in(node),
            }
        })
    }

    fn statements_in(&mut self, node: Node<'_>) -> Rewritten {
        let mut statements = Vec::new();
        for child in children(node) {
            statements.push(self.statement(child)?);
        }
        statements.retain(|statement| !statement.is_empty());
        Ok(statements.join("\n"))
    }

    /// The name of the variable that a node such as `[string]$Path` assigns to.
    fn variable_name(&self, node: Node<'_>) -> &str {
        text_of(node, self.source).rsplit('$').next().unwrap_or("").trim().trim_matches(['{', '}'])
    }

    fn pipeline(&mut self, stages: &[Node<'_>]) -> Rewritten {
        let mut posix = String::new();
        for &stage in stages {
            if stage.kind() == "redirections" {
                posix += &format!(" {}", self.redirections(text_of(stage, self.source))?);
                continue;
            }
            if !posix.is_empty() {
                posix += " | ";
            }
            posix += &match stage.kind() {
                "command" => self.command(stage)?,
                _ => format!("printf '%s\\n' {}", self.value(stage)?),
            };
        }
        Ok(posix)
    }

    fn command(&mut self, node: Node<'_>) -> Rewritten {
        let Some(name) = node.child_by_field_name("command_name") else { return Ok(":".to_owned()) };
        let name = innermost(name, "");
        let program = match name.kind() {
            "script_block_expression" => return Ok(format!("{{ :\n{}\n}}", self.statements_in(name)?)),
            "parenthesized_expression" => self.value(name)?,
            _ => self.program(text_of(name, self.source).trim())?,
        };
        let Some(elements) = node.child_by_field_name("command_elements") else { return Ok(program) };
        match program.as_str() {
            "ForEach-Object" => Ok(format!("{{ read {CURRENT_ITEM}\n{}\n}}", self.statements_in(elements)?)),
            "Where-Object" => Ok(format!("{program} {}", shell_quote(&wanted_names(text_of(elements, self.source))))),
            _ => Ok(format!("{program} {}", self.arguments(elements)?)),
        }
    }

    fn program(&mut self, name: &str) -> Rewritten {
        if name.starts_with('$') && !name.contains(['/', '\\']) {
            return self.word(name);
        }
        let name = name.trim_matches(['"', '\'']);
        let program = names::cmdlet(name).map_or_else(|| names::program(name), str::to_owned);
        // In quotes, a name such as `if` is no keyword.
        Ok(if program.contains('-') { shell_quote(&program) } else { format!("''{}", shell_quote(&program)) })
    }

    /// The parts that no space sets apart make one word.
    fn arguments(&mut self, elements: Node<'_>) -> Rewritten {
        let mut posix = String::new();
        for element in elements.children(&mut elements.walk()) {
            let text = text_of(element, self.source).trim();
            posix += &match element.kind() {
                "command_argument_sep" if text == ":" => ":".to_owned(),
                "command_argument_sep" | "comment" => " ".to_owned(),
                "," => NEXT_VALUE.to_owned(),
                "redirection" => self.redirections(text)?,
                "stop_parsing" => shell_quote(text.trim_start_matches("--%").trim()),
                "generic_token" => self.argument(text)?,
                // A splatted variable gives its values as words of their own.
                _ if is_splatted(text) => names::variable_value(&text[1..]).replace('"', ""),
                _ => self.value(element)?,
            };
        }
        Ok(posix)
    }

    fn redirections(&mut self, text: &str) -> Rewritten {
        let mut posix = String::new();
        for token in tokens(text) {
            if let Token::Word(word) = token {
                posix += &format!(" {}", self.argument(word)?);
            }
        }
        Ok(posix)
    }

    /// A word, or a redirect such as `2>&1` or `>log.txt`.
    fn argument(&mut self, text: &str) -> Rewritten {
        let from_arrow = text.strip_prefix(['*', '1', '2', '3', '4', '5', '6']).unwrap_or(text);
        let target = from_arrow.trim_start_matches('>');
        if target == from_arrow {
            return self.word(text);
        }
        let stream = if text.starts_with(['>', '*', '1']) { "" } else { "2" };
        let arrow = if from_arrow.starts_with(">>") { ">>" } else { ">" };
        Ok(match target {
            "" => format!("{stream}{arrow}"),
            "&1" | "&2" => String::new(),
            _ => format!("{stream}{arrow}{}", self.word(target)?),
        })
    }

    fn word(&mut self, text: &str) -> Rewritten {
        self.budget.spend(text.len())?;
        self.nested(|outer| {
            posix_word(text, &mut |source| Rewriter { source, budget: outer.budget, depth: outer.depth }.whole_text())
        })
    }

    /// The POSIX word for an expression's value.
    fn value(&mut self, node: Node<'_>) -> Rewritten {
        self.nested(|rewriter| {
            let node = innermost(node, "string_literal");
            let text = text_of(node, rewriter.source).trim();
            match (node.kind(), &children(node)[..]) {
                ("string_literal", _) | (_, []) => rewriter.word(text),
                ("parenthesized_expression" | "sub_expression" | "array_expression", _) => {
                    Ok(output_of(&rewriter.statements_in(node)?))
                }
                ("array_literal_expression", items) => rewriter.joined_values(items, NEXT_VALUE),
                ("additive_expression", parts) => rewriter.joined_values(parts, ""),
                ("member_access", [owner, property]) if rewriter.is_path_property(*property) => rewriter.value(*owner),
                ("invokation_expression", [.., arguments]) => rewriter.method_call(node, *arguments),
                _ => rewriter.unknown_value(node),
            }
        })
    }

    fn joined_values(&mut self, nodes: &[Node<'_>], separator: &str) -> Rewritten {
        let values: Vec<String> = nodes.iter().map(|node| self.value(*node)).collect::<Result<_, _>>()?;
        Ok(values.join(separator))
    }

    fn is_path_property(&self, property: Node<'_>) -> bool {
        PATH_PROPERTIES.contains(&text_of(property, self.source).to_lowercase().as_str())
    }

    fn method_call(&mut self, call: Node<'_>, arguments: Node<'_>) -> Rewritten {
        let method = self.source[call.start_byte()..arguments.start_byte()].to_lowercase();
        if method.ends_with(".delete")
            && let Some(file) = call.named_child(0)
        {
            // Only a folder's method takes an argument, which says whether all that is in the folder goes too.
            let depth = if arguments.named_child_count() > 0 { "-Recurse" } else { "" };
            return Ok(output_of(&format!("Remove-Item {depth} {}", self.value(file)?)));
        }
        let Some((_, command)) = METHODS.iter().find(|(ending, _)| method.ends_with(ending)) else {
            return self.unknown_value(call);
        };
        let first_argument = arguments.named_child(0).and_then(|list| list.named_child(0));
        let path = first_argument.map(|path| self.value(path)).transpose()?.unwrap_or_default();
        Ok(output_of(&format!("{command} {path}")))
    }

    /// The commands inside the expression still run.
    fn unknown_value(&mut self, node: Node<'_>) -> Rewritten {
        Ok(format!("{UNKNOWN_WORD}{}", output_of(&self.statements_in(node)?)))
    }
}

/// The grammar wraps a node in one for each level of precedence. This goes down through those, as far as a node of the
/// kind `last`.
fn innermost<'tree>(mut node: Node<'tree>, last: &str) -> Node<'tree> {
    while node.kind() != last
        && node.child_count() == 1
        && let Some(only_child) = node.named_child(0)
    {
        node = only_child;
    }
    node
}

/// Whether the text is like `@arguments`.
fn is_splatted(text: &str) -> bool {
    text.strip_prefix('@').is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// The pattern for the names that pass a filter such as `{ $_.Name -like '*.log' }`. Any other filter gives `?*`, which
/// stands for some of the files.
fn wanted_names(filter: &str) -> String {
    let filter = filter.replace(['{', '}', '"', '\'', ','], " ").to_lowercase().replace("$_.", "");
    match &Vec::from_iter(filter.split_whitespace())[..] {
        ["name", "-eq" | "-like", pattern] | ["name", "-eq" | "-like", pattern, "-and", ..] => (*pattern).to_owned(),
        ["name", "-in", names @ ..] if !names.iter().any(|name| name.starts_with(['-', '$'])) => names.join("\n"),
        ["extension", "-eq", ending] | ["extension", "-eq", ending, "-and", ..] => format!("*{ending}"),
        _ => "?*".to_owned(),
    }
}
