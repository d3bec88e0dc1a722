//! The macros that turn one declaration into serde, dispatch and TypeScript.

use std::pin::Pin;

use macro_rules_attribute::apply;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{ApiError, ApiResult, Code};

/// A camelCase struct whose empty fields are left out.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $($rest:tt)*) => {
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub struct $($rest)*
    };
}

/// A method's parameters. A misspelt one is refused, since ignoring it could widen an agent's permissions.
macro_rules! params {
    ($(#[$meta:meta])* pub struct $($rest:tt)*) => {
        record! { #[serde(deny_unknown_fields)] $(#[$meta])* pub struct $($rest)* }
    };
}

/// The parameters of a method that agents get as an MCP tool.
macro_rules! tool {
    ($(#[$meta:meta])* pub struct $($rest:tt)*) => {
        params! { #[derive(schemars::JsonSchema)] $(#[$meta])* pub struct $($rest)* }
    };
}

/// An enum that is one snake_case word on the wire.
macro_rules! word {
    ($(#[$meta:meta])* pub enum $name:ident $body:tt) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "snake_case")]
        $(#[$meta])*
        pub enum $name $body

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, formatter)
            }
        }

        impl std::str::FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(word))
            }
        }
    };
}

/// An enum whose variants hold fields and are told apart by `type`.
macro_rules! tagged {
    ($(#[$meta:meta])* pub enum $($rest:tt)*) => {
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
        $(#[$meta])*
        pub enum $($rest)*
    };
}

/// An enum of events, each `{"event": name, "data": {…}}` on the wire.
macro_rules! events {
    ($(#[$meta:meta])* pub enum $($rest:tt)*) => {
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(tag = "event", content = "data", rename_all_fields = "camelCase")]
        $(#[$meta])*
        pub enum $($rest)*
    };
}

/// Lists an area's methods as `"name": Params => Result;`.
macro_rules! methods {
    ($($(#[doc = $doc:literal])+ $name:literal: $params:ident => $result:ty;)+) => {
        $(impl $crate::Method for $params {
            const NAME: &'static str = $name;
            type Result = $result;
        })+

        /// Whatever handles every method of this area.
        pub trait Handlers: $($crate::Handle<$params> +)+ {}
        impl<H: $($crate::Handle<$params> +)+> Handlers for H {}

        pub(crate) fn dispatch<'a>(
            handler: &'a impl Handlers,
            method: &str,
            params: &str,
        ) -> Option<$crate::Answer<'a>> {
            match method {
                $($name => Some($crate::declare::answer::<$params>(handler, params)),)+
                _ => None,
            }
        }

        #[cfg(test)]
        pub(crate) fn describe(reference: &mut $crate::generate::Reference) {
            $(reference.method::<$params, $result>($name, concat!($($doc),+));)+
        }
    };
}

macro_rules! areas {
    ($($area:ident),+) => {
        /// Runs `method` with its JSON `params`, or gives `None` when there is no such method.
        pub fn dispatch<'a>(
            handler: &'a (impl $($area::Handlers +)+),
            method: &str,
            params: &str,
        ) -> Option<Answer<'a>> {
            None$(.or_else(|| $area::dispatch(handler, method, params)))+
        }

        #[cfg(test)]
        fn describe(reference: &mut generate::Reference) {
            $(reference.area(stringify!($area)); $area::describe(reference);)+
        }
    };
}

/// Implemented by each method's params.
pub trait Method: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;
    type Result: Serialize + DeserializeOwned + Send;
}

pub trait Handle<M: Method>: Sync {
    fn handle(&self, params: M) -> impl Future<Output = ApiResult<M::Result>> + Send;
}

/// A call under way, whose result is already JSON.
pub type Answer<'a> = Pin<Box<dyn Future<Output = ApiResult<Box<RawValue>>> + Send + 'a>>;

#[apply(record)]
#[derive(Default)]
pub struct Empty {}

pub(crate) fn answer<'a, M: Method>(handler: &'a impl Handle<M>, params: &str) -> Answer<'a> {
    let params = serde_path_to_error::deserialize::<_, M>(&mut serde_json::Deserializer::from_str(params));
    Box::pin(async move {
        let params = params.map_err(|cause| {
            ApiError::new(Code::InvalidParams, format!("Bad parameters for {}: {cause}", M::NAME))
                .next_step("Check the method's parameters in docs/api-reference.md.")
        })?;
        serde_json::value::to_raw_value(&handler.handle(params).await?).map_err(ApiError::runtime)
    })
}
