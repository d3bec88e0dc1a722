//! Unsent text and its images.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use coppice_api::drafts::{Draft, Drafts, DraftsList, DraftsSet, Image, ImageAdded, ImagesAdd, ImagesGet};
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, ImageId};
use coppice_store::Db;
use sha2::{Digest, Sha256};

use crate::Call;
use crate::sessions::failed_start;

const MAX_UPLOAD_BYTES: usize = 20 << 20;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Above the limit on a message, so that text too long to send is still not lost.
const MAX_DRAFT_BYTES: usize = 16 << 20;

fn no_image(id: &ImageId) -> ApiError {
    ApiError::new(Code::NotFound, format!("Image not found: {id}")).next_step("Store it with images.add first.")
}

pub(crate) fn decode_upload(what: &str, data: &str) -> ApiResult<Vec<u8>> {
    if base64::decoded_len_estimate(data.len()) > MAX_UPLOAD_BYTES + 2 {
        let message = format!("The {what} is over {} MiB.", MAX_UPLOAD_BYTES >> 20);
        return Err(ApiError::new(Code::LimitExceeded, message)
            .next_step("Attach a smaller one, or name its path in the message."));
    }
    BASE64_STANDARD.decode(data).map_err(|cause| {
        ApiError::new(Code::InvalidParams, format!("The {what} is not base64: {cause}"))
            .next_step("Send the file's bytes as standard base64, with no prefix or line breaks.")
    })
}

pub(crate) fn image_type(bytes: &[u8]) -> ApiResult<&'static str> {
    infer::get(bytes).map(|kind| kind.mime_type()).filter(|found| IMAGE_TYPES.contains(found)).ok_or_else(|| {
        ApiError::new(Code::InvalidParams, "That file is not a PNG, JPEG, GIF or WebP image.")
            .next_step("Convert it, or name the file in the message instead.")
    })
}

pub(crate) fn require_images(db: &Db, ids: &[ImageId]) -> ApiResult<()> {
    ids.iter().try_for_each(|id| if db.has_image(id)? { Ok(()) } else { Err(no_image(id)) })
}

pub(crate) fn read_image(db: &Db, id: &ImageId) -> ApiResult<Image> {
    let (media_type, bytes) = db.image(id)?.ok_or_else(|| no_image(id))?;
    Ok(Image { media_type, data: BASE64_STANDARD.encode(bytes) })
}

impl Handle<DraftsList> for Call {
    async fn handle(&self, _: DraftsList) -> ApiResult<Drafts> {
        self.engine.store.read(|db| Ok(Drafts { drafts: db.drafts()? })).await
    }
}

impl Handle<DraftsSet> for Call {
    async fn handle(&self, DraftsSet { id, text, images }: DraftsSet) -> ApiResult<Empty> {
        if text.len() > MAX_DRAFT_BYTES {
            let message = format!("A draft may be at most {} MiB, so this one is not saved.", MAX_DRAFT_BYTES >> 20);
            return Err(
                ApiError::new(Code::LimitExceeded, message).next_step("Put the text in a file, and name the file.")
            );
        }
        let saved = self.engine.store.write(move |tx| {
            let images = images.unwrap_or_default();
            require_images(tx, &images)?;
            // What is typed as a start fails arrives after its session has gone, and is shown beside its prompt.
            let earlier = tx.draft(&id)?.or(tx.draft(&failed_start::draft_id(&id))?);
            let failed_start = earlier.and_then(|draft| draft.failed_start);
            tx.set_draft(Draft { id, text, images, failed_start })?;
            Ok(Empty {})
        });
        saved.await
    }
}

impl Handle<ImagesAdd> for Call {
    async fn handle(&self, ImagesAdd { data }: ImagesAdd) -> ApiResult<ImageAdded> {
        let bytes = decode_upload("image", &data)?;
        let media_type = image_type(&bytes)?;
        // Named by content, so that pasting an image twice stores it once.
        let id = ImageId(format!("img_{}", hex::encode(&Sha256::digest(&bytes)[..16])));
        let stored = self.engine.store.write(move |tx| {
            tx.add_image(&id, media_type, &bytes)?;
            Ok(ImageAdded { id })
        });
        stored.await
    }
}

impl Handle<ImagesGet> for Call {
    async fn handle(&self, ImagesGet { id }: ImagesGet) -> ApiResult<Image> {
        self.engine.store.read(move |db| read_image(db, &id)).await
    }
}
