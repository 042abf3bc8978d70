use crate::error::node_error;
use kit_agent::AgentError;
use kit_checks::RunnerError;
use kit_util::json;
use napi::{
    ValueType,
    bindgen_prelude::{FromNapiValue, ToNapiValue, TypeName, ValidateNapiValue},
    sys::{napi_env, napi_value},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::marker::PhantomData;

/// The JSON text of a `T`, which crosses faster than an object would. One from JavaScript is checked when it is read.
pub struct JsonString<T>(String, PhantomData<fn() -> T>);

impl<T> JsonString<T> {
    pub(crate) fn of_text(text: String) -> Self {
        Self(text, PhantomData)
    }

    pub(crate) fn into_text(self) -> String {
        self.0
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }
}

impl<T: Serialize> JsonString<T> {
    pub(crate) fn new(value: &T) -> Self {
        Self::of_text(json::to_string(value))
    }
}

fn invalid_argument(why: String) -> AgentError {
    AgentError::violations("Invalid argument", vec![why])
}

impl<T: DeserializeOwned> JsonString<T> {
    pub(crate) fn parse(&self) -> Result<T, String> {
        json::read_javascript(&self.0)
    }

    /// Fails with a plain `Error`.
    pub(crate) fn read(&self) -> napi::Result<T> {
        self.parse().map_err(node_error)
    }

    pub(crate) fn read_for_checks(&self) -> Result<T, RunnerError> {
        self.parse().map_err(RunnerError::InvalidConfig)
    }

    pub(crate) fn read_for_agent(&self) -> kit_agent::Result<T> {
        self.parse().map_err(invalid_argument)
    }

    /// As [`Self::read_for_agent`], once `check` has found no misspelt key.
    pub(crate) fn read_spell_checked(
        &self,
        check: impl FnOnce(&Value) -> kit_agent::Result<()>,
    ) -> kit_agent::Result<T> {
        check(&json::read_javascript(&self.0).map_err(invalid_argument)?)?;
        self.read_for_agent()
    }
}

impl<T> TypeName for JsonString<T> {
    fn type_name() -> &'static str {
        String::type_name()
    }

    fn value_type() -> ValueType {
        ValueType::String
    }
}

impl<T> ValidateNapiValue for JsonString<T> {}

#[expect(unsafe_code, reason = "the trait's method is unsafe, and this only passes the call on")]
impl<T> FromNapiValue for JsonString<T> {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        unsafe { String::from_napi_value(env, value) }.map(Self::of_text)
    }
}

#[expect(unsafe_code, reason = "the trait's method is unsafe, and this only passes the call on")]
impl<T> ToNapiValue for JsonString<T> {
    unsafe fn to_napi_value(env: napi_env, json: Self) -> napi::Result<napi_value> {
        unsafe { String::to_napi_value(env, json.0) }
    }
}
