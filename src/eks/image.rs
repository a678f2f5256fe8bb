//! Which image a pool's nodes run.

use super::{Pool, PoolKind};
use crate::catalog::{Accelerator, AmiType, Cpu, ImagePath, Os, Version, VersionRange};
use crate::eval::{Hole, Text, Value};
use crate::source::Span;

/// From this version on, a new node group without `AmiType` gets Amazon Linux 2023.
const FIRST_DEFAULT_AL2023: Version = Version::one(30);

#[derive(Clone, Copy)]
pub enum ImageSource<'t> {
    Type(Value<'t>, &'static AmiType),
    /// A node group without `AmiType` or `ImageId`. The value is the missing `AmiType`.
    Default(Value<'t>),
    /// An `ImageId` that is looked up under the path of an EKS image.
    Path(Text<'t>, ImagePath<'t>),
    /// Any other `ImageId`, or an `AmiType` that is not known.
    Unknown(Value<'t>),
}

/// Each field is `None` where the template does not tell.
#[derive(Clone, Copy)]
pub struct Image<'t> {
    pub source: ImageSource<'t>,
    pub os: Option<Os>,
    pub cpu: Option<Cpu>,
    pub drivers: Option<&'static [Accelerator]>,
    /// The Kubernetes versions for which such an image exists.
    pub versions: VersionRange,
}

impl<'t> Image<'t> {
    pub fn of_id(id: Value<'t>) -> Self {
        // Looking into a table of AMI IDs would try each region, and tell nothing.
        if id.mapping().is_some_and(|table| !table.value.mentions("/aws/service/")) {
            return Self::from(ImageSource::Unknown(id));
        }
        // Besides CloudFormation's look-ups there is EC2's own, `resolve:ssm:/path`.
        let path = match id.hole() {
            Some(Hole::Ssm(path)) => Some(*path),
            _ => id.text().and_then(|text| text.strip_prefix("resolve:ssm:")),
        };
        match path.and_then(|text| Some((text, ImagePath::parse(text.as_str())?))) {
            Some((text, path @ ImagePath { os, cpu, drivers, versions, .. })) => {
                Self { source: ImageSource::Path(text, path), os, cpu, drivers, versions }
            }
            None => Self::from(ImageSource::Unknown(id)),
        }
    }

    fn from(source: ImageSource<'t>) -> Self {
        Self { source, os: None, cpu: None, drivers: None, versions: VersionRange::default() }
    }

    /// The Kubernetes version in the image's path.
    pub fn version(&self) -> Option<(Version, Text<'t>)> {
        let ImageSource::Path(text, path) = self.source else { return None };
        Some((Version::parse(path.version)?, text.part(path.version)))
    }

    /// The word that decides the operating system.
    pub fn span(&self) -> Span {
        match self.source {
            ImageSource::Path(text, path) => text.part(path.os_name).span(),
            ImageSource::Type(value, _)
            | ImageSource::Default(value)
            | ImageSource::Unknown(value) => value.span(),
        }
    }

    /// Whether it is one of the two, as EKS's default is whatever the version.
    pub fn is_amazon_linux(&self) -> bool {
        matches!(self.os, Some(Os::Al2 | Os::Al2023))
            || matches!(self.source, ImageSource::Default(_))
    }

    /// A label for [`Self::span`].
    pub fn description(&self) -> String {
        match (self.source, self.os) {
            (ImageSource::Default(_), Some(os)) => {
                format!("no `AmiType`, so the image is {os} for x86-64")
            }
            (ImageSource::Default(_), None) => {
                "no `AmiType`, so the image is Amazon Linux for x86-64".into()
            }
            (_, Some(os)) => format!("the image is {os}"),
            (_, None) => "the image".into(),
        }
    }
}

impl<'t> Pool<'t> {
    pub fn image(self) -> Image<'t> {
        self.model.images.get(self.model.scenario, self.resource.span(), || self.find_image())
    }

    /// The SSM path from which a node group's `ReleaseVersion` comes.
    pub fn looked_up_release(self) -> Option<(Text<'t>, ImagePath<'t>)> {
        let Hole::Ssm(path) = self.get("ReleaseVersion").hole()? else { return None };
        let is_release = self.is_managed() && path.as_str().ends_with("/release_version");
        Some((*path, ImagePath::parse(path.as_str()).filter(|_| is_release)?))
    }

    fn find_image(self) -> Image<'t> {
        let id = self.launch().map(|launch| launch.get("ImageId"));
        if self.kind != PoolKind::Managed || id.is_some_and(|id| !id.is_absent()) {
            return Image::of_id(id.unwrap_or_else(|| self.resource.properties()));
        }
        let named = self.get("AmiType");
        if let Some(ami_type @ AmiType { os, cpu, drivers, versions, .. }) =
            named.known().and_then(AmiType::named)
        {
            let source = ImageSource::Type(named, ami_type);
            return Image {
                source,
                os: Some(*os),
                cpu: Some(*cpu),
                drivers: Some(drivers),
                versions: *versions,
            };
        }
        if !named.is_absent() || self.is_bootstrapped_by_eks() != Some(true) {
            return Image::from(ImageSource::Unknown(named));
        }
        let version = self.declared_version().map(|(version, _)| version);
        let os = version
            .map(|version| if version >= FIRST_DEFAULT_AL2023 { Os::Al2023 } else { Os::Al2 });
        Image {
            os,
            cpu: Some(Cpu::X86_64),
            drivers: Some(&[]),
            ..Image::from(ImageSource::Default(named))
        }
    }
}
