//! MIME multipart user data. `mailparse` reads the headers, but passes
//! over a broken structure in silence, so the boundaries are followed here.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Content;
use crate::eval::{HOLE, Hole, Limit, Scenario, Text};

pub const NODE_CONFIG_TYPE: &str = "application/node.eks.aws";
const MAX_NESTING: usize = 4;

#[derive(Debug, Default)]
pub struct Mime<'t> {
    /// What the author meant, even where a flaw keeps it from being read.
    pub parts: Vec<Part<'t>>,
    pub boundary: Option<Text<'t>>,
    pub flaws: Vec<MimeFlaw<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub enum MimeFlaw<'t> {
    /// Blank lines before the headers, which end them before they begin.
    LeadingBlank(Text<'t>),
    /// The `Content-Type` header, which its indentation makes part of another.
    Indented(Text<'t>),
    /// The first line, of headers that lack `MIME-Version`.
    NoVersion(Text<'t>),
    /// The first line, of headers that declare no multipart type with a boundary.
    NoBoundary(Text<'t>),
    /// The declared boundary, and the first line that looks like one.
    BoundaryUnused(Text<'t>, Option<Text<'t>>),
    /// The last boundary line, which does not end in `--`.
    Unclosed(Text<'t>),
}

#[derive(Clone, Copy, Debug)]
pub struct Part<'t> {
    /// The boundary line that opens it.
    pub delimiter: Text<'t>,
    /// Without parameters such as `charset`.
    pub content_type: Option<Text<'t>>,
    /// Whether a blank line ends the headers.
    pub has_separator: bool,
    pub body: Text<'t>,
}

impl Part<'_> {
    /// What the part is taken for; `None` if its type makes cloud-init and nodeadm both skip it.
    pub fn content(&self) -> Option<Content> {
        let by_body = Content::of(self.body.as_str());
        let declared = self.content_type.map_or("", Text::as_str).to_ascii_lowercase();
        match declared.as_str() {
            _ if declared.contains(HOLE) => Some(Content::Unknown),
            NODE_CONFIG_TYPE => Some(Content::NodeConfig),
            "text/cloud-boothook" => Some(Content::Boothook),
            "text/cloud-config" => Some(Content::CloudConfig),
            "text/x-shellscript" if by_body == Content::CloudConfig => Some(by_body),
            "text/x-shellscript"
            | "text/x-shellscript-per-boot"
            | "text/x-shellscript-per-instance"
            | "text/x-shellscript-per-once" => Some(Content::Script),
            "text/x-include-url"
            | "text/x-include-once-url"
            | "text/part-handler"
            | "text/jinja2"
            | "text/upstart-job"
            | "text/cloud-config-archive"
            | "text/cloud-config-jsonp"
            | "application/gzip"
            | "application/x-gzip" => Some(Content::Directive),
            // Python's parser turns a malformed type into `text/plain`, which is judged by its body.
            _ if self.has_malformed_type()
                || matches!(declared.as_str(), "" | "text/plain" | "text/x-not-multipart") =>
            {
                Some(by_body).filter(|content| {
                    !matches!(
                        content,
                        Content::NodeConfig | Content::Toml | Content::Windows | Content::Unmarked
                    )
                })
            }
            _ => None,
        }
    }

    pub fn has_malformed_type(&self) -> bool {
        self.content_type
            .and_then(Text::known)
            .is_some_and(|declared| declared.matches('/').count() != 1)
    }
}

/// A header block, and what follows it.
struct Section<'t> {
    headers: Text<'t>,
    has_separator: bool,
    body: Text<'t>,
}

impl<'t> Section<'t> {
    fn of(text: Text<'t>) -> Self {
        let is_header = |line: &str| {
            // A NodeConfig that follows its headers directly would pass for more of them.
            let name = line
                .split_once(':')
                .map(|(name, _)| name)
                .filter(|name| !matches!(*name, "apiVersion" | "kind"));
            line.starts_with([' ', '\t']) && !line.trim().is_empty()
                || name.is_some_and(|name| {
                    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic())
                })
        };
        let source = text.as_str();
        let length: usize =
            source.split_inclusive('\n').take_while(|line| is_header(line)).map(str::len).sum();
        let separator =
            source[length..].split_inclusive('\n').next().filter(|line| line.trim().is_empty());
        let body = text.slice(length + separator.map_or(0, str::len)..source.len());
        Self { headers: text.slice(0..length), has_separator: separator.is_some(), body }
    }

    fn header(&self, name: &str) -> Option<Text<'t>> {
        let source = self.headers.as_str().trim_start();
        let (headers, _) = mailparse::parse_headers(source.as_bytes()).ok()?;
        let value = headers
            .iter()
            .find(|header| header.get_key_ref().eq_ignore_ascii_case(name))?
            .get_value_raw();
        let start = (value.as_ptr() as usize).checked_sub(source.as_ptr() as usize)?;
        Some(self.headers.part(source.get(start..start + value.len())?.trim()))
    }

    fn boundary(&self) -> Option<Text<'t>> {
        let value = self.header("Content-Type")?;
        let parsed = mailparse::parse_content_type(value.as_str());
        let boundary =
            parsed.params.get("boundary").filter(|_| parsed.mimetype.starts_with("multipart/"))?;
        let start = value.as_str().rfind(boundary.as_str()).filter(|_| !boundary.is_empty())?;
        Some(value.slice(start..start + boundary.len()))
    }
}

impl<'t> Mime<'t> {
    /// `None` unless the text opens with MIME headers.
    pub fn parse(scenario: &'t Scenario<'t>, text: Text<'t>) -> Option<Self> {
        let first = text.first_line();
        let name = first.as_str().split_once(':')?.0.to_ascii_lowercase();
        if name != "mime-version" && !name.starts_with("content-") {
            return None;
        }
        let mut mime = Self::default();
        let leading = text.slice(0..text.as_str().len() - text.as_str().trim_start().len());
        let blank_lines = leading.as_str().rfind('\n').map_or(0, |at| at + 1);
        let top = Section::of(text.slice(blank_lines..text.as_str().len()));
        if blank_lines > 0 {
            mime.flaws.push(MimeFlaw::LeadingBlank(leading.slice(0..blank_lines)));
        }
        let declares_type =
            |line: &&str| line.trim_start().to_ascii_lowercase().starts_with("content-type:");
        if let Some(line) =
            top.headers.as_str().lines().find(declares_type).filter(|l| l.starts_with([' ', '\t']))
        {
            mime.flaws.push(MimeFlaw::Indented(text.part(line.trim())));
            return Some(mime);
        }
        mime.boundary = top.boundary();
        if !has_version(text.as_str())
            && top.headers.as_str().lines().all(|line| !line.starts_with(HOLE))
        {
            mime.flaws.push(MimeFlaw::NoVersion(first));
        }
        match mime.boundary {
            Some(boundary) => mime.read_parts(scenario, top.body, boundary, 0),
            None if top
                .header("Content-Type")
                .is_some_and(|t| !t.as_str().to_ascii_lowercase().starts_with("multipart")) =>
            {
                mime.add_part(scenario, first, &top, 0);
            }
            None => mime.flaws.push(MimeFlaw::NoBoundary(first)),
        }
        Some(mime)
    }

    fn read_parts(
        &mut self,
        scenario: &'t Scenario<'t>,
        body: Text<'t>,
        boundary: Text<'t>,
        depth: usize,
    ) {
        let source = body.as_str();
        let mut open: Option<(Text, usize)> = None;
        let mut offset = 0;
        for line in source.split_inclusive('\n') {
            let ending = line
                .trim_end()
                .strip_prefix("--")
                .and_then(|rest| rest.strip_prefix(boundary.as_str()));
            if let Some(ending @ ("" | "--")) = ending {
                if let Some((delimiter, start)) = open {
                    self.add_part(
                        scenario,
                        delimiter,
                        &Section::of(body.slice(start..offset)),
                        depth,
                    );
                }
                if ending == "--" && open.is_some() {
                    return;
                }
                open = Some((body.part(line.trim_end()), offset + line.len()));
            }
            offset += line.len();
        }
        let rest = &source[open.map_or(0, |(_, start)| start)..];
        // A hole that starts a line, or stands in a boundary, may be the boundary that seems to be missing.
        let is_certain = boundary.known().is_some()
            && !rest.lines().any(|l| l.trim_start_matches('-').starts_with(HOLE));
        let flaw = match open {
            Some((delimiter, _)) => {
                if !rest.trim().is_empty() {
                    self.add_part(scenario, delimiter, &Section::of(body.part(rest)), depth);
                }
                MimeFlaw::Unclosed(delimiter)
            }
            None => {
                let lookalike = source
                    .lines()
                    .map(str::trim)
                    .find(|line| line.starts_with("--") && line.len() > 3);
                MimeFlaw::BoundaryUnused(boundary, lookalike.map(|line| body.part(line)))
            }
        };
        self.flaws.extend(is_certain.then_some(flaw));
    }

    fn add_part(
        &mut self,
        scenario: &'t Scenario<'t>,
        delimiter: Text<'t>,
        section: &Section<'t>,
        depth: usize,
    ) {
        match section.boundary() {
            Some(boundary) if depth < MAX_NESTING => {
                return self.read_parts(scenario, section.body, boundary, depth + 1);
            }
            Some(boundary) => scenario
                .exceed(Limit::Boot(MAX_NESTING, "multiparts within a multipart"), boundary.span()),
            None => {}
        }
        let is_encoded = section
            .header("Content-Transfer-Encoding")
            .is_some_and(|e| e.as_str().eq_ignore_ascii_case("base64"));
        let body = match is_encoded {
            true => decoded(scenario, section.body)
                .unwrap_or_else(|| scenario.hole(Hole::Other, section.body.span())),
            false => section.body,
        };
        let content_type = section
            .header("Content-Type")
            .and_then(|value| value.split(';').next())
            .map(Text::trim);
        self.parts.push(Part {
            delimiter,
            content_type,
            has_separator: section.has_separator,
            body,
        });
    }
}

/// The text that base64 spells; a hole if that is binary, and `None` if it is not base64.
pub(super) fn decoded<'t>(scenario: &'t Scenario<'t>, encoded: Text<'t>) -> Option<Text<'t>> {
    let compact: Vec<u8> =
        encoded.known()?.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let at = encoded.first_line().span();
    Some(match String::from_utf8(BASE64_STANDARD.decode(compact).ok()?) {
        Ok(text) => Text::derived(scenario.arena, scenario.arena.alloc_str(&text), at),
        Err(_) => scenario.hole(Hole::Other, at),
    })
}

/// cloud-init looks for the header anywhere in the first 4 KB, be it that of a part.
fn has_version(text: &str) -> bool {
    const HEADER: &[u8] = b"mime-version:";
    let start = &text.as_bytes()[..text.len().min(4096)];
    start.windows(HEADER.len()).any(|word| word.eq_ignore_ascii_case(HEADER))
}
