//! From tree-sitter's syntax tree to ours.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tree_sitter::{Node as Syntax, Parser};

use super::ast::{Block, Command, Input, Kind, Node, Output, Script, Word};
use crate::eval::Limit;

/// A longer script is not followed. EC2 takes 16 KB of user data.
const MAX_SCRIPT_BYTES: usize = 512 << 10;
const MAX_NESTING: usize = 64;
/// How many scripts a thread remembers, and how long they may be in all.
const MAX_RECENT: usize = 64;
const MAX_RECENT_BYTES: usize = MAX_SCRIPT_BYTES;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        // A parser without a language parses nothing, which reads as a gap.
        _ = parser.set_language(&tree_sitter_bash::LANGUAGE.into());
        parser
    });
    /// A template is checked by itself and within each stack, with the same scripts.
    static RECENT: RefCell<VecDeque<(String, Rc<Script>)>> = RefCell::default();
}

/// Parsing dominates the cost of user data, and most scenarios share their scripts.
#[derive(Default)]
pub struct ScriptCache<'t> {
    scripts: RefCell<FxHashMap<&'t str, Rc<Script>>>,
    /// Those of all of a template's boots.
    pub(super) steps: Cell<usize>,
}

impl<'t> ScriptCache<'t> {
    pub(super) fn parse(&self, text: &'t str) -> Rc<Script> {
        let parse = || {
            // Parsing a byte takes about as long as a step.
            self.steps.update(|steps| steps + text.len());
            RECENT.with_borrow_mut(|recent| recall(recent, text))
        };
        self.scripts.borrow_mut().entry(text).or_insert_with(parse).clone()
    }
}

fn recall(recent: &mut VecDeque<(String, Rc<Script>)>, text: &str) -> Rc<Script> {
    if let Some((_, script)) = recent.iter().find(|(known, _)| known == text) {
        return script.clone();
    }
    let script = Rc::new(parse(text));
    recent.push_front((text.to_owned(), script.clone()));
    let mut bytes = 0;
    let fitting = recent.iter().take(MAX_RECENT).take_while(|(known, _)| {
        bytes += known.len();
        bytes <= MAX_RECENT_BYTES
    });
    recent.truncate(fitting.count());
    script
}

fn parse(text: &str) -> Script {
    let parse = || PARSER.with_borrow_mut(|parser| parser.parse(text, None));
    let Some(tree) = (text.len() <= MAX_SCRIPT_BYTES).then(parse).flatten() else {
        let limit = Some(Limit::Boot(MAX_SCRIPT_BYTES >> 10, "KiB in one script"));
        return Script { body: Vec::new(), has_gaps: true, limit };
    };
    let mut lowering =
        Lowering { text, depth: 0, is_too_deep: false, has_gaps: tree.root_node().has_error() };
    let body = lowering.block(&children(tree.root_node()));
    let limit =
        lowering.is_too_deep.then_some(Limit::Boot(MAX_NESTING, "levels of nesting in a script"));
    Script { body, has_gaps: lowering.has_gaps, limit }
}

fn children(node: Syntax) -> Vec<Syntax> {
    node.children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// What stands before the first token of this kind, and what after it.
fn split_at<'a, 'n>(nodes: &'a [Syntax<'n>], token: &str) -> (&'a [Syntax<'n>], &'a [Syntax<'n>]) {
    match nodes.iter().position(|node| node.kind() == token) {
        Some(at) => (&nodes[..at], &nodes[at + 1..]),
        None => (nodes, &[]),
    }
}

fn named(nodes: &[Syntax]) -> Vec<Word> {
    nodes.iter().filter(|node| node.is_named()).map(Syntax::byte_range).collect()
}

struct Lowering<'s> {
    text: &'s str,
    depth: usize,
    is_too_deep: bool,
    has_gaps: bool,
}

impl Lowering<'_> {
    fn block(&mut self, nodes: &[Syntax]) -> Block {
        nodes.iter().filter(|node| node.is_named()).map(|node| self.node(*node)).collect()
    }

    fn node(&mut self, node: Syntax) -> Node {
        self.depth += 1;
        self.is_too_deep |= self.depth > MAX_NESTING;
        let kind = if self.depth > MAX_NESTING { None } else { self.kind(node) };
        self.depth -= 1;
        Node { range: node.byte_range(), kind: kind.unwrap_or(Kind::Unknown) }
    }

    fn kind(&mut self, node: Syntax) -> Option<Kind> {
        let parts = children(node);
        let (first, last) = (*parts.first()?, *parts.last()?);
        Some(match node.kind() {
            "command" | "declaration_command" | "unset_command" | "variable_assignments" => {
                self.command(&parts)
            }
            "variable_assignment" => self.command(&[node]),
            "redirected_statement" => return self.redirected(&parts),
            "test_command" => Kind::Test(
                parts.get(1..parts.len() - 1)?.iter().flat_map(|p| test_words(*p)).collect(),
            ),
            "list" => self.list(parts.get(1)?.kind(), first, last),
            "negated_command" => Kind::Not(Box::new(self.node(last))),
            "pipeline" => Kind::Pipeline(self.block(&parts)),
            "compound_statement" | "do_group" if first.kind() != "((" => {
                Kind::Group(self.block(&parts))
            }
            "subshell" => Kind::Subshell(self.block(&parts)),
            "if_statement" => self.conditional(&parts),
            "case_statement" => Kind::Case {
                subject: node.child_by_field_name("value")?.byte_range(),
                arms: (parts.iter().filter(|part| part.kind() == "case_item"))
                    .map(|item| {
                        let item = children(*item);
                        let (patterns, body) = split_at(&item, ")");
                        (named(patterns), self.block(body))
                    })
                    .collect(),
            },
            "while_statement" => Kind::While {
                condition: self.block(&parts[..parts.len() - 1]),
                is_until: first.kind() == "until",
                body: self.block(&children(last)),
            },
            "c_style_for_statement" => {
                let condition = vec![Node { range: first.byte_range(), kind: Kind::Unknown }];
                Kind::While { condition, is_until: false, body: self.block(&children(last)) }
            }
            "for_statement" => Kind::For {
                variable: parts.get(1)?.byte_range(),
                values: named(split_at(&parts[..parts.len() - 1], "in").1),
                body: self.block(&children(last)),
            },
            "function_definition" => Kind::Function {
                name: node.child_by_field_name("name")?.byte_range(),
                body: Rc::new(self.node(node.child_by_field_name("body")?)),
            },
            _ => return None,
        })
    }

    fn list(&mut self, operator: &str, left: Syntax, right: Syntax) -> Kind {
        let left = self.node(left);
        self.joined(left, operator, right)
    }

    fn joined(&mut self, left: Node, operator: &str, right: Syntax) -> Kind {
        let (left, right) = (Box::new(left), Box::new(self.node(right)));
        if operator == "&&" { Kind::And(left, right) } else { Kind::Or(left, right) }
    }

    fn conditional(&mut self, parts: &[Syntax]) -> Kind {
        let is_clause = |part: &Syntax| matches!(part.kind(), "elif_clause" | "else_clause");
        let (head, clauses) =
            parts.split_at(parts.iter().position(is_clause).unwrap_or(parts.len()));
        let arm = |lowering: &mut Self, parts: &[Syntax]| {
            let (condition, body) = split_at(parts, "then");
            (lowering.block(condition), lowering.block(body))
        };
        let (mut arms, mut otherwise) = (vec![arm(self, head)], Vec::new());
        for clause in clauses {
            match clause.kind() {
                "elif_clause" => arms.push(arm(self, &children(*clause))),
                "else_clause" => otherwise = self.block(&children(*clause)),
                _ => {}
            }
        }
        Kind::If { arms, otherwise }
    }

    fn command(&mut self, parts: &[Syntax]) -> Kind {
        let mut command = Command::default();
        for part in parts {
            match part.kind() {
                "variable_assignment" if command.words.is_empty() => {
                    command.assignments.push(part.byte_range())
                }
                "file_redirect" | "herestring_redirect" => self.redirect(&mut command, *part),
                _ => push_word(&mut command.words, part.byte_range(), self.text),
            }
        }
        Kind::Command(command)
    }

    /// The grammar hangs redirections on a whole list, and puts
    /// whatever follows a here-document's opening inside that redirection.
    fn redirected(&mut self, parts: &[Syntax]) -> Option<Kind> {
        let (mut body, redirects) = match parts.split_first()? {
            (body, redirects) if !body.kind().ends_with("_redirect") => {
                (self.node(*body), redirects)
            }
            (first, _) => {
                (Node { range: first.byte_range(), kind: Kind::Command(Command::default()) }, parts)
            }
        };
        for redirect in redirects {
            if let Some(command) = last_command(&mut body) {
                self.redirect(command, *redirect);
            }
            let inner = if redirect.kind() == "heredoc_redirect" {
                children(*redirect)
            } else {
                Vec::new()
            };
            for (at, part) in inner.iter().enumerate() {
                let range = body.range.clone();
                let kind = match part.kind() {
                    "pipeline" => {
                        let mut stages = self.block(&children(*part));
                        if let [Node { kind: Kind::Pipeline(nested), .. }] = &mut stages[..] {
                            stages = std::mem::take(nested);
                        }
                        Kind::Pipeline(std::iter::once(body).chain(stages).collect())
                    }
                    operator @ ("&&" | "||") => self.joined(body, operator, *inner.get(at + 1)?),
                    _ => continue,
                };
                body = Node { range, kind };
            }
        }
        Some(body.kind)
    }

    fn redirect(&self, command: &mut Command, redirect: Syntax) {
        let parts = children(redirect);
        let source = |node: &Syntax| self.text.get(node.byte_range()).unwrap_or_default();
        let find = |kind| parts.iter().find(|part| part.kind() == kind);
        match redirect.kind() {
            "herestring_redirect" => {
                command.input = parts.last().map(|word| Input::Word(word.byte_range()))
            }
            "heredoc_redirect" => {
                let expands =
                    !find("heredoc_start").is_some_and(|d| source(d).contains(['\'', '"', '\\']));
                command.input = find("heredoc_body").map(|body| {
                    // The node leaves out the first line's indentation.
                    let start = self.text[..body.start_byte()].trim_end_matches([' ', '\t']).len();
                    Input::Document { body: start..body.end_byte(), expands }
                });
                let files = parts.iter().filter(|part| part.kind() == "file_redirect");
                files.for_each(|file| self.redirect(command, *file));
            }
            _ => {
                let Some(at) = parts.iter().position(|part| !part.is_named()) else { return };
                let mut words = Vec::new();
                named(&parts[at..])
                    .into_iter()
                    .for_each(|word| push_word(&mut words, word, self.text));
                let mut words = words.into_iter();
                let is_stdout = at == 0 || source(&parts[0]) == "1";
                if let (Some(path), ">" | ">>" | "&>" | "&>>", true) =
                    (words.next(), parts[at].kind(), is_stdout)
                {
                    command.output =
                        Some(Output { path, appends: parts[at].kind().ends_with(">>") });
                }
                command.words.extend(words);
            }
        }
    }
}

/// The grammar splits some words, such as `a=$b/c` after `export`; the shell splits at blanks only.
fn push_word(words: &mut Vec<Word>, word: Word, text: &str) {
    match words.last_mut() {
        Some(last) if matches!(text.get(last.end..word.start), Some("" | "\\\n")) => {
            last.end = word.end
        }
        _ => words.push(word),
    }
}

fn last_command(node: &mut Node) -> Option<&mut Command> {
    match &mut node.kind {
        Kind::Command(command) => Some(command),
        Kind::And(_, last) | Kind::Or(_, last) | Kind::Not(last) => last_command(last),
        Kind::Pipeline(stages) => last_command(stages.last_mut()?),
        _ => None,
    }
}

fn test_words(expression: Syntax) -> Vec<Word> {
    let (mut words, mut pending) = (Vec::new(), vec![expression]);
    while let Some(node) = pending.pop() {
        if node.kind().ends_with("_expression") {
            pending.extend(children(node).into_iter().rev());
        } else {
            words.push(node.byte_range());
        }
    }
    words
}
