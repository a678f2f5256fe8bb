//! Limits of the EKS API, as tables.
//!
//! The refusals were reproduced by <https://github.com/badmintoncryer/cdk-preflight> (Apache-2.0).
//! The other rows come from the EKS API model and the CloudFormation schemas.

mod conflicting_properties;
mod form;
mod invalid_name;
mod invalid_value;
mod missing_property;
mod out_of_range;
mod spelling;
mod table;

use super::Family;
use super::sources::TRIALS_URL;
pub(super) use form::Form;
pub(super) use spelling::{correction, meant, respell};
pub(super) use table::{is_set, table, values_at};

pub static FAMILY: Family = Family {
    name: "limits",
    title: "Limits of the EKS API",
    rules: &[
        &invalid_name::RULE,
        &invalid_value::RULE,
        &out_of_range::RULE,
        &conflicting_properties::RULE,
        &missing_property::RULE,
    ],
};

const CERTIFICATE_AUTHORITY: &str = "AWS::EKS::CertificateAuthority";
const IDENTITY_PROVIDER: &str = "AWS::EKS::IdentityProviderConfig";
