//! The values that a template is really deployed with.

use std::path::PathBuf;
use std::sync::Arc;

use crate::source::{SourceFile, Span};
use crate::syntax::{Document, Node};

/// One scenario that the user names: a parameter file, an environment, or flags.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    /// Of an environment.
    pub name: Option<String>,
    /// The last of a name counts.
    pub values: Vec<Supplied>,
    /// The names of those that an environment has written in the configuration itself.
    pub configured: Vec<String>,
    /// The file that the values with a span are written in.
    pub file: Option<Arc<SourceFile>>,
    pub region: Option<String>,
    /// The templates that it is for, without links; none means any.
    pub templates: Vec<PathBuf>,
    /// A Git sync file's `template-file-path`, as it is written.
    pub template_path: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Supplied {
    pub name: String,
    /// `None` for `UsePreviousValue`.
    pub value: Option<String>,
    /// Where the name and the value stand in the deployment's file.
    pub spans: Option<(Span, Span)>,
}

/// Its text quotes nothing from the file, which may hold secrets.
#[derive(Debug, thiserror::Error)]
#[error("{}:{line}: {problem}", path.display())]
pub struct DeploymentError {
    path: PathBuf,
    line: usize,
    problem: &'static str,
}

impl Supplied {
    /// From `Key=Value`.
    pub fn parse(pair: &str) -> Option<Self> {
        let (name, value) = pair.split_once('=').filter(|(name, _)| !name.is_empty())?;
        Some(Self { name: name.to_owned(), value: Some(value.to_owned()), spans: None })
    }
}

impl Deployment {
    /// Reads the AWS CLI's list, a list of `Key=Value`, a CodePipeline configuration or a Git sync file.
    pub fn read(file: SourceFile) -> Result<Self, DeploymentError> {
        let fail = |span: Span, problem| DeploymentError {
            path: file.path().to_path_buf(),
            line: file.position(span.start()).line,
            problem,
        };
        let document = Document::parse(&file)
            .map_err(|error| fail(error.span, "a parameter file has to be valid JSON or YAML"))?;
        let root = &document.root;
        let template_path =
            root.get("template-file-path").and_then(Node::as_str).map(str::to_owned);
        let map = root.get("Parameters").or(root.get("parameters"));
        let values: Result<Vec<_>, Span> = match (map.unwrap_or(root).as_list(), map) {
            (Some(items), _) => items.iter().map(|item| read_item(item).ok_or(item.span)).collect(),
            (None, Some(map)) => map
                .entries()
                .map(|entry| supplied(&entry.key, Some(&entry.value)).ok_or(entry.key.span))
                .collect(),
            (None, None) if template_path.is_some() || root.get("Tags").is_some() => Ok(Vec::new()),
            (None, None) => {
                return Err(fail(
                    root.span,
                    "a parameter file is a list, or has `Parameters` or `parameters`",
                ));
            }
        };
        let values = values.map_err(|span| {
            fail(span, "this is not a parameter's name with a string for its value")
        })?;
        drop(document);
        Ok(Self { values, template_path, file: Some(Arc::new(file)), ..Self::default() })
    }

    /// The partition that the region lies in.
    pub fn partition(&self) -> Option<&'static str> {
        const PREFIXES: [(&str, &str); 7] = [
            ("cn-", "aws-cn"),
            ("us-gov-", "aws-us-gov"),
            ("eusc-", "aws-eusc"),
            ("us-iso-", "aws-iso"),
            ("us-isob-", "aws-iso-b"),
            ("eu-isoe-", "aws-iso-e"),
            ("us-isof-", "aws-iso-f"),
        ];
        let region = self.region.as_deref()?;
        Some(
            PREFIXES
                .iter()
                .find(|(prefix, _)| region.starts_with(prefix))
                .map_or("aws", |(_, partition)| partition),
        )
    }
}

fn supplied(name: &Node, value: Option<&Node>) -> Option<Supplied> {
    let text = match value {
        Some(value) => Some(value.as_str()?.to_owned()),
        None => None,
    };
    Some(Supplied {
        name: name.as_str()?.to_owned(),
        value: text,
        spans: Some((name.span, value.unwrap_or(name).span)),
    })
}

fn read_item(item: &Node) -> Option<Supplied> {
    let Some(scalar) = item.as_scalar() else {
        let value = item.get("ParameterValue");
        (value.is_some() || item.get("UsePreviousValue").is_some()).then_some(())?;
        return supplied(item.get("ParameterKey")?, value);
    };
    let pair = Supplied::parse(scalar.text())?;
    let spans = (
        scalar.locate(0..pair.name.len()),
        scalar.locate(pair.name.len() + 1..scalar.text().len()),
    );
    Some(Supplied { spans: Some(spans), ..pair })
}
