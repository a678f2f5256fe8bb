//! What an upgrade comes to.

use crate::engine::Change;
use crate::finding::Location;

/// The order in which changes have to be deployed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    ControlPlane,
    Access,
    Nodes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topic {
    Changed,
    /// What deploying the change replaces or rolls.
    Disrupted,
    Deploy(Stage),
    /// What could not be rewritten, with the reason.
    Untouched,
    ByHand,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub topic: Topic,
    /// In the file as it is after the upgrade.
    pub location: Location,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub templates: usize,
    pub changes: Vec<Change>,
    /// The same changes as they may be shown, without the secrets of parameter files.
    pub previews: Vec<Change>,
    /// About the run as a whole.
    pub notices: Vec<String>,
    /// By topic, then by place.
    pub notes: Vec<Note>,
}

impl Plan {
    pub fn about(&self, topic: Topic) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(move |note| note.topic == topic)
    }
}
