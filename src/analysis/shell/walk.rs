//! Follows the statements of a parsed script.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::{Command, MAX_STEPS, Outcome, Shell, TooComplex, Write, unknown};

/// The parser reports every 100 operations or so.
const STEPS_PER_PARSER_REPORT: usize = 40;
/// A loop's body is followed for this many of its values.
const MAX_ITERATIONS: usize = 32;

/// What redirects do to a statement.
#[derive(Default)]
struct Redirects<'t> {
    stdin: Option<String>,
    writes: Vec<Write>,
    /// The grammar files a command's later arguments under the redirect before them.
    arguments: Vec<Node<'t>>,
    /// It also files the rest of the line under a here-document: each part, and whether it is piped to.
    rest: Vec<(Node<'t>, bool)>,
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

/// Besides its errors, the grammar joins a line that starts with a backslash to the line before, and
/// ends a here-document at a marker that has spaces around it.
fn is_misread(root: Node<'_>, text: &str) -> bool {
    let is_joined = |(at, _)| {
        root.descendant_for_byte_range(at, at + 1)
            .is_some_and(|node| ["word", "command", "concatenation"].contains(&node.kind()))
    };
    root.has_error()
        || text.contains("<<") && ends_heredoc_early(root, text)
        || text.match_indices("\n\\").filter(|(at, _)| !text[..*at].ends_with('\\')).take(1000).any(is_joined)
}

fn ends_heredoc_early(root: Node<'_>, text: &str) -> bool {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node.kind() == "heredoc_end" {
            let start = node.end_byte() - text[node.byte_range()].trim_start().len();
            let is_alone = text[..start].trim_end_matches('\t').ends_with('\n')
                && text[node.end_byte()..].chars().next().is_none_or(|next| "\n)`".contains(next));
            if !is_alone && start < node.end_byte() {
                return true;
            }
        }
        pending.extend(children(node));
    }
    false
}

impl Shell {
    pub(super) fn parse(&mut self, text: &str) -> Result<Tree, TooComplex> {
        self.spend(text.len() + 256)?;
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).map_err(|_| TooComplex::Work)?;
        let mut progress = |_: &_| {
            self.steps += STEPS_PER_PARSER_REPORT;
            if self.steps > MAX_STEPS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser
            .parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or(&[]), None, Some(options))
            .ok_or(TooComplex::Work)
    }

    pub(super) fn run_text(&mut self, text: &str, stdin: &str) -> Outcome {
        let tree = self.parse(text)?;
        let root = tree.root_node();
        self.deeper(
            |shell| if is_misread(root, text) { shell.recover(text, stdin) } else { shell.run(root, text, stdin) },
        )
    }

    pub(super) fn run(&mut self, node: Node<'_>, text: &str, stdin: &str) -> Outcome {
        self.deeper(|shell| shell.statement(node, text, stdin, Redirects::default()))
    }

    fn statement<'t>(&mut self, node: Node<'t>, text: &str, stdin: &str, mut redirects: Redirects<'t>) -> Outcome {
        match node.kind() {
            "redirected_statement" => {
                let body = node.child_by_field_name("body");
                // The grammar hangs a redirect on a whole list or pipeline; the shell gives it to the last command.
                let (mut output, mut piped, mut last) = (String::new(), None, body);
                while let Some(group) = last.filter(|last| ["list", "pipeline"].contains(&last.kind())) {
                    let mut parts = children(group);
                    last = parts.pop();
                    if group.kind() == "list" {
                        output += &self.sequence(parts, text, stdin)?;
                    } else {
                        piped = Some(self.pipeline(&parts, text, stdin)?);
                    }
                }
                for redirect in children(node).into_iter().filter(|child| Some(*child) != body) {
                    self.redirect(redirect, text, &mut redirects)?;
                }
                let rest = std::mem::take(&mut redirects.rest);
                let stdin = piped.as_deref().unwrap_or(stdin);
                let mut own = match last {
                    Some(last) => self.deeper(|shell| shell.statement(last, text, stdin, redirects))?,
                    None => self.record_writes(redirects.stdin.unwrap_or_default(), redirects.writes)?,
                };
                for (next, is_piped) in rest {
                    own = if is_piped { self.run(next, text, &own)? } else { own + &self.run(next, text, stdin)? };
                }
                Ok(output + &own)
            }
            "command" => self.command(node, text, stdin, redirects),
            _ => {
                let output = self.compound(node, text, redirects.stdin.as_deref().unwrap_or(stdin))?;
                self.record_writes(output, redirects.writes)
            }
        }
    }

    fn compound(&mut self, node: Node<'_>, text: &str, stdin: &str) -> Outcome {
        match node.kind() {
            "pipeline" => self.pipeline(&children(node), text, stdin),
            "subshell" => self.in_subshell(|shell| shell.sequence(children(node), text, stdin)),
            "variable_assignment" => {
                self.assignment(node, text).map(|(name, values)| self.assign(name, values)).map(|()| String::new())
            }
            "declaration_command" | "unset_command" => self.declaration(node, text),
            "for_statement" => {
                let mut values = self.expand_all(&field(node, "value"), text)?;
                values.extend(values.is_empty().then(unknown));
                // Past the limit the variable is unknown, which stands for all the remaining values.
                let limit = if self.steps < MAX_STEPS / 8 { MAX_ITERATIONS } else { 0 };
                values.splice(limit.min(values.len()).., (values.len() > limit).then(unknown));
                let name = node.child_by_field_name("variable").map_or("", |name| &text[name.byte_range()]);
                let round = |value| {
                    self.assign(name.to_owned(), vec![value]);
                    self.sequence(field(node, "body"), text, stdin)
                };
                values.into_iter().map(round).collect()
            }
            "function_definition" => {
                let [name, body] = ["name", "body"]
                    .map(|part| node.child_by_field_name(part).map_or("", |part| &text[part.byte_range()]));
                // A later call may use it, so the body is judged even if this one does not.
                self.in_subshell(|shell| {
                    shell.scope.positional = None;
                    shell.sequence(field(node, "body"), text, &unknown())
                })?;
                self.scope.functions.insert(name.to_owned(), body.to_owned());
                Ok(String::new())
            }
            "command_substitution" | "process_substitution" | "string" | "concatenation" | "expansion" => {
                self.expand_one(node, text).map(|_| String::new())
            }
            _ => self.sequence(children(node), text, stdin),
        }
    }

    /// `a && b && c` nests to the left, so long chains are unrolled here instead of counting as depth.
    pub(super) fn sequence(&mut self, mut pending: Vec<Node<'_>>, text: &str, stdin: &str) -> Outcome {
        let mut output = String::new();
        pending.reverse();
        while let Some(node) = pending.pop() {
            if node.kind() == "list" {
                pending.extend(children(node).into_iter().rev());
            } else {
                output += &self.run(node, text, stdin)?;
            }
        }
        Ok(output)
    }

    fn pipeline(&mut self, stages: &[Node<'_>], text: &str, stdin: &str) -> Outcome {
        stages.iter().try_fold(stdin.to_owned(), |input, stage| self.run(*stage, text, &input))
    }

    fn command<'t>(&mut self, node: Node<'t>, text: &str, stdin: &str, mut redirects: Redirects<'t>) -> Outcome {
        let (mut env, mut words) = (self.scope.exported.clone(), Vec::new());
        let later = std::mem::take(&mut redirects.arguments);
        for child in children(node) {
            match child.kind() {
                "variable_assignment" => {
                    env.push(self.assignment(child, text).map(|(name, values)| (name, values.join(" ")))?)
                }
                "file_redirect" | "herestring_redirect" => {
                    self.redirect(child, text, &mut redirects)?;
                    words.append(&mut redirects.arguments);
                }
                // As in `time (a; b)`.
                "subshell" => _ = self.run(child, text, stdin)?,
                _ => words.push(child),
            }
        }
        let mut words = self.expand_all(&words, text)?;
        // The grammar drops a lone dash before a here-document, as in `git commit -F - <<EOF`.
        let after = text[node.end_byte()..].trim_start_matches([' ', '\t']);
        words.extend(
            after.strip_prefix('-').filter(|rest| rest.trim_start().starts_with(['<', '>'])).map(|_| "-".to_owned()),
        );
        words.extend(self.expand_all(&later, text)?);
        let stdin = redirects.stdin.unwrap_or_else(|| stdin.to_owned());
        self.invoke(Command {
            words,
            env,
            cwd: self.scope.cwd.clone(),
            stdin,
            output: String::new(),
            writes: redirects.writes,
        })
    }

    fn redirect<'t>(&mut self, node: Node<'t>, text: &str, redirects: &mut Redirects<'t>) -> Result<(), TooComplex> {
        match node.kind() {
            "file_redirect" => {
                let mut targets = field(node, "destination").into_iter();
                let operator = node
                    .children(&mut node.walk())
                    .find(|child| !child.is_named())
                    .map_or("", |operator| operator.kind());
                let path = if operator.ends_with('-') { None } else { targets.next() }
                    .map(|target| self.expand_one(target, text))
                    .transpose()?
                    .unwrap_or_default();
                redirects.arguments.extend(targets);
                let is_stream = path.is_empty()
                    || ["/dev/null", "/dev/stdout", "/dev/stderr"].contains(&path.as_str())
                    || operator.ends_with('&') && path.parse::<u8>().is_ok();
                if operator == "<" {
                    redirects.stdin =
                        Some(self.script.written(&self.scope.cwd, &path).map_or_else(unknown, str::to_owned));
                } else if operator.contains('>') && !is_stream {
                    redirects.writes.push(Write { path, append: operator.ends_with(">>") });
                }
            }
            "heredoc_redirect" => {
                let parts = children(node);
                let is_quoted = parts
                    .iter()
                    .any(|part| part.kind() == "heredoc_start" && text[part.byte_range()].contains(['\'', '"', '\\']));
                redirects.stdin = Some(String::new());
                for part in parts {
                    match part.kind() {
                        "heredoc_start" | "heredoc_end" | "file_descriptor" => {}
                        "heredoc_body" if is_quoted => redirects.stdin = Some(text[part.byte_range()].to_owned()),
                        "heredoc_body" => redirects.stdin = Some(self.expand_text(&text[part.byte_range()])?),
                        "file_redirect" | "herestring_redirect" => self.redirect(part, text, redirects)?,
                        "pipeline" if text[part.byte_range()].starts_with('|') => {
                            redirects.rest.extend(children(part).into_iter().map(|stage| (stage, true)))
                        }
                        _ if field(node, "right").contains(&part) => redirects.rest.push((part, false)),
                        _ => redirects.arguments.push(part),
                    }
                }
            }
            _ => {
                redirects.stdin =
                    children(node).last().map(|word| self.expand_one(*word, text)).transpose()?.map(|line| line + "\n")
            }
        }
        Ok(())
    }

    fn assignment(&mut self, node: Node<'_>, text: &str) -> Result<(String, Vec<String>), TooComplex> {
        let name = node.child_by_field_name("name").map_or("", |name| &text[name.byte_range()]);
        let mut values = match node.child_by_field_name("value") {
            Some(array) if array.kind() == "array" => self.expand_all(&children(array), text)?,
            Some(value) => vec![self.expand_one(value, text)?],
            None => vec![String::new()],
        };
        if let Some(old) =
            self.scope.variables.get(name).filter(|_| text[node.start_byte() + name.len()..].starts_with("+="))
        {
            let is_array = node.child_by_field_name("value").is_some_and(|value| value.kind() == "array");
            values = if is_array { [old.clone(), values].concat() } else { vec![old.concat() + &values.concat()] };
        }
        self.spend(values.iter().map(|value| value.len() + 16).sum())?;
        Ok((name.to_owned(), values))
    }

    /// `export`, `declare`, `local` and `unset`, which the grammar does not treat as commands.
    fn declaration(&mut self, node: Node<'_>, text: &str) -> Outcome {
        let mut words = vec![node.child(0).map_or("", |keyword| keyword.kind()).to_owned()];
        for child in children(node) {
            if child.kind() == "variable_assignment" {
                let (name, values) = self.assignment(child, text)?;
                words.push(if values.len() == 1 { format!("{name}={}", values[0]) } else { name.clone() });
                self.assign(name, values);
            } else {
                words.push(self.expand_one(child, text)?);
            }
        }
        self.invoke(Command { words, cwd: self.scope.cwd.clone(), ..Command::default() })
    }

    pub(super) fn assign(&mut self, name: String, values: Vec<String>) {
        // Every shell has it exported already.
        if name == "PATH" {
            self.scope.exported.retain(|(exported, _)| exported != "PATH");
            self.scope.exported.push((name.clone(), String::new()));
        }
        self.scope
            .exported
            .iter_mut()
            .filter(|(exported, _)| *exported == name)
            .for_each(|(_, value)| *value = values.join(" "));
        self.scope.variables.insert(name, values);
    }

    fn record_writes(&mut self, output: String, writes: Vec<Write>) -> Outcome {
        if writes.is_empty() {
            return Ok(output);
        }
        let command = Command { cwd: self.scope.cwd.clone(), writes, ..Command::default() };
        self.script.commands.push(command);
        self.finish(self.script.commands.len() - 1, output)
    }
}
