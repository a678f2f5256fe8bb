//! The image that takes the place of Amazon Linux 2, and the name of a group that it replaces.

use super::Conversion;
use super::parameters::{Purpose, Successor};
use crate::catalog::{Accelerator, AmiType, Cpu, InstanceType, Os};
use crate::edit::{Fix, Fragment};
use crate::eks::{Image, ImageSource, Pool};
use crate::eval::Text;
use crate::syntax::Node;
use crate::template::{Call, Function, Parameter, referent};
use crate::upgrade::context::{ResourceId, place_of};
use crate::upgrade::rewrite::{Obstacle, Rewrite};
use crate::upgrade::{Context, Topic};

const NAME_SUFFIX: &str = "-al2023";
const MAX_NAME_LENGTH: usize = 63;

/// The word that makes the image Amazon Linux 2.
pub(super) fn os_word(image: Image<'_>) -> Option<Text<'_>> {
    match Some(image.source).filter(|_| image.os == Some(Os::Al2))? {
        ImageSource::Type(value, _) => value.text(),
        ImageSource::Path(text, path) => Some(text.part(path.os_name)),
        ImageSource::Default(_) | ImageSource::Unknown(_) => None,
    }
}

pub(super) fn convert(
    pool: Pool,
    context: &Context,
    rewrite: &mut Rewrite,
) -> Result<(), Obstacle> {
    let (image, template) = (pool.image(), pool.model.template);
    let cpu = image.cpu.unwrap_or(Cpu::X86_64);
    let accelerator = match image.drivers {
        Some([_, ..]) => Some(accelerator(pool)?),
        _ => None,
    };
    let successor = AmiType::find(Os::Al2023, cpu, accelerator.as_slice())
        .ok_or_else(|| Obstacle::at(image.span(), "Amazon Linux 2023 has no such image"))?;
    let is_too_old = |version| context.target.is_none() && !successor.versions.contains(version);
    if let Some((version, text)) = pool.version().filter(|(version, _)| is_too_old(*version)) {
        let reason =
            format!("it stays on {version}, for which there is no Amazon Linux 2023 image");
        return Err(Obstacle::at(text, reason));
    }
    let Some(word) = os_word(image) else {
        // A group keeps the type that it was created with, so the new default is not enough.
        let fix = Fix::replacing_nodes("set `AmiType`");
        let fix = fix.set(pool.resource.properties(), "AmiType", Fragment::text(&successor.name));
        rewrite.take(&fix, pool.resource)?;
        replace_group(pool, context, rewrite);
        return Ok(());
    };
    if let ImageSource::Path(text, path) = image.source {
        if !text.as_str().contains(&format!("{}/recommended/", path.os_name)) {
            return Err(Obstacle::at(text, "its image path names one release of Amazon Linux 2"));
        }
        let cpu = if cpu == Cpu::Arm64 { "arm64" } else { "x86_64" };
        let kind = match accelerator {
            Some(Accelerator::Nvidia) => "nvidia",
            Some(Accelerator::Neuron) => "neuron",
            None => "standard",
        };
        return rewrite.overwrite(template, word, &format!("amazon-linux-2023/{cpu}/{kind}"));
    }
    let is_branched_on = |section| {
        let mut found = false;
        template.scope_at(word.span()).root().get(section)?.walk(&mut |node| {
            let is_compared = section != "Mappings" && node.as_str() == Some(word.as_str());
            found |= is_compared || node.get(word.as_str()).is_some();
        });
        found.then_some(section)
    };
    let is_chosen = template.parameter_at(word.span()).is_some();
    let sections = ["Conditions", "Rules", "Mappings"].into_iter().filter(|_| is_chosen);
    if let Some(section) = sections.filter_map(is_branched_on).next() {
        return Err(Obstacle::at(word, format!("`{section}` depend on the value `{word}`")));
    }
    rewrite.overwrite(template, word, &successor.name)?;
    // Without a default, any type on offer may be the one that is running.
    let has_default = template.parameter_at(word.span()).is_some_and(|it| it.default.is_some());
    if !(has_default && template.merely_offers(word.span())) {
        replace_group(pool, context, rewrite);
    }
    Ok(())
}

/// Amazon Linux 2 had one image for all accelerators, and 2023 has one for each.
fn accelerator(pool: Pool) -> Result<Accelerator, Obstacle> {
    let (span, template) = (pool.image().span(), pool.model.template);
    // Each of the types that can meet this very image, and whether it is only on offer.
    let found = pool.model.scenario.explore(|| {
        let types =
            (pool.exists() && pool.image().span() == span).then(|| pool.instance_types())?;
        let kinds = types.into_iter().filter_map(|name| {
            Some((
                InstanceType::parse(name.known()?)?.accelerator?,
                template.merely_offers(name.span()),
            ))
        });
        Some(kinds.collect::<Vec<_>>())
    });
    let found: Vec<_> = found.outcomes.into_iter().flat_map(|outcome| outcome.value).collect();
    let used = found.iter().filter(|(_, is_offer)| !is_offer);
    let kinds: Vec<_> = found
        .first()
        .into_iter()
        .filter(|_| used.clone().next().is_none())
        .chain(used.clone())
        .map(|(kind, _)| *kind)
        .collect();
    match kinds[..] {
        [first, ref rest @ ..] if rest.iter().all(|other| *other == first) => Ok(first),
        // An offer commits nobody.
        [] if template.merely_offers(span) => Ok(Accelerator::Nvidia),
        _ => Err(Obstacle::at(
            span,
            "its instance types do not tell whether it needs the NVIDIA or the Neuron image",
        )),
    }
}

/// CloudFormation creates the new group before it deletes the old, so the two need different names.
fn replace_group(pool: Pool, context: &Context, rewrite: &mut Rewrite) {
    if context.is_new_stack {
        return;
    }
    let id = pool.resource.name();
    let text = format!("`{id}` is replaced by a new node group, as its `AmiType` changes");
    rewrite.remark(Topic::Disrupted, pool.resource, text);
    let name = pool.get("NodegroupName");
    let node = if name.mapping().is_some() { name.written() } else { name.reached() };
    // Each parameter file leads here once more.
    let is_renamed = |node: &Node| {
        node.mentions(NAME_SUFFIX) && context.converted.contains(&ResourceId::of(pool.resource))
    };
    let Some(node) = node.filter(|node| name.is_present() && !is_renamed(node)) else { return };
    let sub = |text: String| Fragment::call("Sub", Fragment::Text(text + NAME_SUFFIX));
    let call = Call::of(node).and_then(|call| Some((call.function, call.argument.as_str()?)));
    let renamed = match (node.as_str(), call) {
        (Some(old), _) => {
            let kept = old.floor_char_boundary(MAX_NAME_LENGTH - NAME_SUFFIX.len());
            Fragment::Text([&old[..kept], NAME_SUFFIX].concat())
        }
        (_, Some((Function::Ref, parameter))) => sub(format!("${{{parameter}}}")),
        (_, Some((Function::Sub, text))) => sub(text.to_owned()),
        _ => {
            let parts = Fragment::List(vec![Fragment::copy(node), Fragment::text(NAME_SUFFIX)]);
            Fragment::call("Join", Fragment::List(vec![Fragment::text(""), parts]))
        }
    };
    rewrite.replace(node, renamed);
    let file = |span| place_of(pool.model.template, span).0;
    if file(pool.image().span()) != file(pool.resource.span()) {
        let text = format!(
            "`{id}` is renamed, and so replaced, in every stack of this template, whatever its `AmiType`"
        );
        rewrite.remark(Topic::Disrupted, pool.resource, text);
    }
    let text =
        format!("the name of `{id}` now ends in `{NAME_SUFFIX}`: update whatever uses the old one");
    rewrite.remark(Topic::ByHand, name.site(), text);
}

pub(super) fn unknown(pool: Pool) -> Obstacle {
    let place = pool.launch().map_or(pool.resource.span(), |launch| launch.get("ImageId").site());
    let reason = "its `ImageId` is neither the SSM path of an EKS image nor a required parameter, so \
                  the image that would replace it is not known";
    Obstacle::at(place, reason)
}

/// Replaces the parameter that takes the AMI, so that nobody passes the old image by habit.
pub(super) fn ask_anew(pool: Pool, conversion: &mut Conversion) -> Result<(), Obstacle> {
    let scope = pool.resource.scope();
    let id = pool.launch().and_then(|launch| launch.get("ImageId").reached());
    let parameter = id.and_then(referent).and_then(|name| scope.parameter(name));
    let is_required = |it: &&Parameter| it.default.is_none() && it.allowed_values.is_empty();
    let (id, parameter) = id.zip(parameter.filter(is_required)).ok_or_else(|| unknown(pool))?;
    // Ubuntu has a `bootstrap.sh` too, and keeps it.
    if ["Ubuntu", "ubuntu"].iter().any(|word| scope.root().mentions(word)) {
        let reason = format!("the image passed as `{}` may be Ubuntu", parameter.name);
        return Err(Obstacle::at(&parameter.entry.key, reason));
    }
    let successor = Successor::new(pool.resource, parameter, Purpose::Image, None)?;
    conversion.rewrite.replace(id, Fragment::call("Ref", Fragment::text(&successor.name)));
    conversion.parameters.replace(successor, id.span);
    Ok(())
}
