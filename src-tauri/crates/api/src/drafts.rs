use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::sessions::StartStage;
use crate::{Empty, ImageId, Problem};

methods! {
    /// Every unsent text, oldest first.
    "drafts.list": DraftsList => Drafts;
    /// Stores a draft. One with no text and no images is removed.
    "drafts.set": DraftsSet => Empty;
    /// Stores a PNG, JPEG, GIF or WebP image of at most 20 MiB, for a draft or a message to refer to.
    "images.add": ImagesAdd => ImageAdded;
    /// A stored image.
    "images.get": ImagesGet => Image;
}

#[apply(record)]
pub struct Draft {
    /// A session's key for its composer, `new` for the new-session box, `quick` for the tray's prompt window.
    pub id: String,
    pub text: String,
    pub images: Vec<ImageId>,
    /// Present when this is the prompt of a start that failed or was cut off.
    pub failed_start: Option<FailedStart>,
}

#[apply(record)]
pub struct FailedStart {
    pub agent_id: String,
    pub cwd: PathBuf,
    pub stage: StartStage,
    pub problem: Problem,
}

#[apply(params)]
pub struct DraftsList {}

#[apply(record)]
pub struct Drafts {
    pub drafts: Vec<Draft>,
}

#[apply(params)]
pub struct DraftsSet {
    pub id: String,
    pub text: String,
    pub images: Option<Vec<ImageId>>,
}

#[apply(params)]
pub struct ImagesAdd {
    /// Base64.
    pub data: String,
}

#[apply(record)]
pub struct ImageAdded {
    pub id: ImageId,
}

#[apply(params)]
pub struct ImagesGet {
    pub id: ImageId,
}

#[apply(record)]
pub struct Image {
    pub media_type: String,
    /// Base64.
    pub data: String,
}
