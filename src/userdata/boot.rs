use rustc_hash::FxHashMap;

use super::kubelet::Kubelet;
use super::mime::decoded;
use super::shell::{Keep, Machine, State};
use super::{
    Bootstrap, Content, EmbeddedYaml, Format, Invocation, Mime, ScriptCache, TomlSettings,
    WindowsBootstrap, is_shell, powershell,
};
use crate::eval::{HOLE, Hole, Scenario, Text, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Under `Fn::Base64`, or else absent or unknown.
    ByFunction,
    /// Written out as base64.
    Literal,
    /// Plain text where base64 belongs.
    Missing,
    /// Base64 under `Fn::Base64`.
    Double,
}

/// Two calls of `bootstrap.sh` on one path, by their indices. In a loop they are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub first: usize,
    pub second: usize,
}

/// What a node does at boot.
#[derive(Debug)]
pub struct Boot<'t> {
    /// The user data, decoded.
    pub text: Text<'t>,
    /// The key that it stands under, or would.
    pub site: Span,
    pub encoding: Encoding,
    pub format: Format<'t>,
    pub bootstraps: Vec<Bootstrap<'t>>,
    /// Where branches disagree on what those are given, the same calls as the first and the last
    /// branches make them.
    pub bootstraps_by_path: Vec<Bootstrap<'t>>,
    pub repeats: Vec<Repeat>,
    /// Whether some path ends well without having called `bootstrap.sh`.
    pub may_skip_bootstrap: bool,
    /// Those that nodeadm finds in the user data, in the order in which it merges them.
    pub node_configs: Vec<EmbeddedYaml<'t>>,
    /// Those that scripts write to files, except as input for `envsubst`.
    pub written_node_configs: Vec<EmbeddedYaml<'t>>,
    pub toml: Option<TomlSettings<'t>>,
    pub windows_bootstraps: Vec<WindowsBootstrap<'t>>,
    pub(super) kubelet: Kubelet<'t>,
    /// Each config set that cfn-init is asked for in vain, and where the sets are declared.
    pub missing_config_sets: Vec<(Text<'t>, Span)>,
    /// Each resource that cfn-init is to read from this stack, which does not have it.
    pub missing_resources: Vec<Text<'t>>,
    /// Whether code runs that cannot be seen, so that nothing can be said to be missing.
    pub is_opaque: bool,
    /// Whether a script could not be followed, so that its control flow is in doubt.
    pub has_gaps: bool,
    /// Whether a service is started that is neither a usual one nor written at boot.
    pub starts_unseen_service: bool,
    /// Calls of cfn-init, cfn-signal and nodeadm.
    helpers: Vec<Invocation<'t>>,
    /// The files written, with their contents if known.
    files: FxHashMap<&'t str, Option<Text<'t>>>,
}

impl<'t> Boot<'t> {
    pub fn of(scenario: &'t Scenario<'t>, scripts: &ScriptCache<'t>, user_data: Value<'t>) -> Self {
        let (text, encoding) = read(scenario, user_data);
        let mime = Mime::parse(scenario, text);
        let parts: Vec<(Content, Text)> = match &mime {
            Some(mime) => {
                mime.parts.iter().filter_map(|part| Some((part.content()?, part.body))).collect()
            }
            None => vec![(Content::of(text.as_str()), text)],
        };
        let of_kind = |kind| of_kind(&parts, kind);
        let is_unreadable = |mime: &Mime| {
            mime.parts.is_empty() || mime.parts.iter().any(|part| part.content().is_none())
        };
        let blank = || Self::blank(text, user_data.site(), encoding);
        let mut boot = Self {
            is_opaque: of_kind(Content::Unknown)
                .chain(of_kind(Content::Directive))
                .next()
                .is_some()
                || mime.as_ref().is_some_and(is_unreadable)
                || of_kind(Content::Windows).any(powershell::is_opaque),
            format: mime.map_or_else(|| Format::Plain(parts[0].0), Format::Mime),
            node_configs: of_kind(Content::NodeConfig).map(EmbeddedYaml::parse).collect(),
            toml: of_kind(Content::Toml).next().map(TomlSettings::parse),
            windows_bootstraps: of_kind(Content::Windows)
                .flat_map(powershell::bootstraps)
                .collect(),
            ..blank()
        };
        Machine::new(scenario, scripts, &mut boot).follow(&parts, Keep::Common);
        if !boot.has_gaps && boot.bootstraps.iter().any(|call| call.is_blurred) {
            for keep in [Keep::First, Keep::Last] {
                let mut path = blank();
                Machine::new(scenario, scripts, &mut path).follow(&parts, keep);
                boot.bootstraps_by_path.append(&mut path.bootstraps);
            }
        }
        let is_template =
            |content: &str| content.contains('$') && text.as_str().contains("envsubst");
        let written = boot.files().filter(|(_, content)| {
            Content::of(content.as_str()) == Content::NodeConfig && !is_template(content.as_str())
        });
        boot.written_node_configs =
            written.map(|(_, content)| EmbeddedYaml::parse(content)).collect();
        boot.kubelet = Kubelet::of(scenario, &boot);
        boot
    }

    fn blank(text: Text<'t>, site: Span, encoding: Encoding) -> Self {
        Self {
            text,
            site,
            encoding,
            format: Format::Plain(Content::Empty),
            bootstraps: Vec::new(),
            bootstraps_by_path: Vec::new(),
            repeats: Vec::new(),
            may_skip_bootstrap: false,
            node_configs: Vec::new(),
            written_node_configs: Vec::new(),
            toml: None,
            windows_bootstraps: Vec::new(),
            kubelet: Kubelet::default(),
            missing_config_sets: Vec::new(),
            missing_resources: Vec::new(),
            is_opaque: false,
            has_gaps: false,
            starts_unseen_service: false,
            helpers: Vec::new(),
            files: FxHashMap::default(),
        }
    }

    /// `None` for a MIME document.
    pub fn content(&self) -> Option<Content> {
        match self.format {
            Format::Plain(content) => Some(content),
            Format::Mime(_) => None,
        }
    }

    pub fn mime(&self) -> Option<&Mime<'t>> {
        match &self.format {
            Format::Mime(mime) => Some(mime),
            Format::Plain(_) => None,
        }
    }

    /// The calls of `cfn-init`, `cfn-signal` or `nodeadm`.
    pub fn calls_of(&self, program: &str) -> impl Iterator<Item = &Invocation<'t>> {
        self.helpers.iter().filter(move |call| call.name() == program)
    }

    /// `Some` if the file has been written, with its content if that is known.
    pub fn file(&self, path: &str) -> Option<Option<Text<'t>>> {
        self.files.get(path).copied()
    }

    /// The known contents of the files written, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = (&'t str, Text<'t>)> + use<'t> {
        let mut files: Vec<_> =
            self.files.iter().filter_map(|(path, content)| Some((*path, (*content)?))).collect();
        files.sort_by_key(|(path, _)| *path);
        files.into_iter()
    }

    pub(super) fn write(&mut self, path: Text<'t>, content: Option<Text<'t>>) {
        if !path.as_str().starts_with("/dev/") {
            self.files.insert(path.as_str(), content);
        }
    }

    pub(super) fn record(&mut self, call: &Invocation<'t>) {
        if !self.helpers.iter().rev().take(8).any(|known| is_same_place(known.source, call.source))
        {
            self.helpers.push(call.clone());
        }
    }

    /// Gives the call's index. `after` is the call that has already succeeded on this path.
    pub(super) fn record_bootstrap(
        &mut self,
        found: Bootstrap<'t>,
        after: Option<usize>,
        follows_bootstrap: bool,
    ) -> usize {
        let places = |call: &Bootstrap<'t>| {
            call.callers.iter().chain([&call.call.source]).map(|t| t.span()).collect::<Vec<_>>()
        };
        let place = places(&found);
        let known = self.bootstraps.iter().rposition(|known| {
            known.call.source.as_str() == found.call.source.as_str()
                && places(known) == place
                && is_same_place(known.outermost(), found.outermost())
        });
        let second = known.unwrap_or_else(|| {
            self.bootstraps.push(found);
            self.bootstraps.len() - 1
        });
        self.bootstraps[second].follows_bootstrap &= follows_bootstrap;
        if let Some(repeat) =
            after.map(|first| Repeat { first, second }).filter(|r| !self.repeats.contains(r))
        {
            self.repeats.push(repeat);
        }
        second
    }
}

impl<'t> Machine<'_, 't> {
    /// Goes through cloud-init's stages.
    fn follow(mut self, parts: &[(Content, Text<'t>)], keep: Keep) {
        let configs: Vec<_> =
            of_kind(parts, Content::CloudConfig).map(EmbeddedYaml::parse).collect();
        let run = |machine: &mut Self, states, script: Text<'t>| {
            machine.boot.is_opaque |= !is_shell(script);
            if is_shell(script) { machine.spawn(script, &[], states, |_| {}) } else { states }
        };
        let mut states = of_kind(parts, Content::Boothook)
            .fold(vec![State::start(keep)], |s, hook| run(&mut self, s, hook));
        for config in &configs {
            states = self.run_commands(config, "bootcmd", states);
            self.write_files(config);
        }
        // Unmarked commands never run, but are followed all the same: the missing `#!` is one
        // finding, and should not cause others.
        states = of_kind(parts, Content::Script)
            .chain(of_kind(parts, Content::Unmarked))
            .fold(states, |s, script| run(&mut self, s, script));
        states = configs
            .iter()
            .fold(states, |states, config| self.run_commands(config, "runcmd", states));
        self.finish(&states);
    }
}

fn of_kind<'t>(parts: &[(Content, Text<'t>)], kind: Content) -> impl Iterator<Item = Text<'t>> {
    parts.iter().filter(move |(content, _)| *content == kind).map(|(_, body)| *body)
}

/// Compared by address, since all of encoded user data has one span.
fn is_same_place(a: Text, b: Text) -> bool {
    std::ptr::eq(a.as_str(), b.as_str())
}

fn read<'t>(scenario: &'t Scenario<'t>, user_data: Value<'t>) -> (Text<'t>, Encoding) {
    let unknown = || (scenario.hole(Hole::Other, user_data.site()), Encoding::ByFunction);
    match (user_data.encoded(), user_data.text()) {
        (Some(text), _) => {
            let is_marked = |inner: &Text<'t>| {
                inner.as_str().starts_with("#!") || Mime::parse(scenario, *inner).is_some()
            };
            let inner = Some(text)
                .filter(|text| !text.first_line().as_str().contains(['#', ':', '<', '[']))
                .and_then(|text| decoded(scenario, text));
            inner
                .filter(is_marked)
                .map_or((text, Encoding::ByFunction), |inner| (inner, Encoding::Double))
        }
        (_, Some(text)) if let Some(decoded) = decoded(scenario, text) => {
            (decoded, Encoding::Literal)
        }
        (_, Some(text))
            if text.as_str().trim().contains(|c: char| {
                !c.is_ascii_alphanumeric() && !"+/=\n\r".contains(c) && c != HOLE
            }) =>
        {
            (text, Encoding::Missing)
        }
        _ if user_data.is_absent() => {
            (Text::derived(scenario.arena, "", user_data.site()), Encoding::ByFunction)
        }
        _ => unknown(),
    }
}
