//! What a running test asks of its server.

use crate::{client::Client, options::HostedOptions, signal::despite_signal, states::States};
use async_trait::async_trait;
use futures::future::join_all;
use indexmap::{IndexMap, IndexSet};
use kit_browser::{Class, Failure, StorageState, Window};
use kit_replay::{Console, Placeholders, Profile, RunnerError, Server, Tone, interrupted};
use kit_testfile::{Account, Component, SavedAction};
use kit_util::json;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use std::collections::HashSet;

pub struct Platform<'a> {
    client: &'a Client,
    console: &'a Console,
    placeholders: &'a Placeholders,
    test_case_id: String,
    execution_id: Mutex<Option<String>>,
    environment_id: Value,
    /// From the run that is being continued.
    pub earlier_blocks: Value,
    earlier_profiles: Value,
    /// Held during a call, so that parallel blocks with one role share one account.
    profiles: tokio::sync::Mutex<IndexMap<String, Profile>>,
    states: States,
    rehydrates: bool,
    with_saved_state: Mutex<HashSet<String>>,
}

fn without_nulls(mut arguments: Value) -> Value {
    arguments.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    arguments
}

/// The role alone where that is all there is, which is how logs name it.
fn key_of(account: &Account) -> String {
    let mut properties = account.properties.clone().unwrap_or_default();
    properties.sort_keys();
    let extras = [
        (!properties.is_empty()).then(|| json::to_string(&properties)),
        account.profile_name.clone(),
        account.profile_id.clone(),
    ];
    account.role.iter().cloned().chain(extras.into_iter().flatten()).collect::<Vec<_>>().join(":")
}

impl<'a> Platform<'a> {
    pub fn new(
        client: &'a Client,
        console: &'a Console,
        placeholders: &'a Placeholders,
        options: &HostedOptions,
        environment_id: Value,
        earlier: &Value,
        rehydrates: bool,
    ) -> Result<Self, RunnerError> {
        Ok(Self {
            client,
            console,
            placeholders,
            test_case_id: options.test_case_id.clone(),
            execution_id: options.resume.clone().into(),
            environment_id,
            earlier_blocks: earlier.get("blocks").cloned().unwrap_or(json!([])),
            earlier_profiles: earlier["acquired_profiles"].clone(),
            profiles: Default::default(),
            states: States::new(placeholders.base_origin()).map_err(RunnerError::UsageError)?,
            rehydrates,
            with_saved_state: Mutex::default(),
        })
    }

    pub async fn acquired(&self) -> Map<String, Value> {
        let mut all = self.earlier_profiles.as_object().cloned().unwrap_or_default();
        all.extend(self.profiles.lock().await.iter().map(|(key, profile)| (key.clone(), json!(profile.id))));
        all
    }

    pub async fn release_all(&self) {
        let ids: IndexSet<_> = self.profiles.lock().await.values().map(|profile| profile.id.clone()).collect();
        join_all(ids.into_iter().map(|id| async move {
            if let Err(failure) =
                despite_signal(self.console, self.client.call("release_profile", json!({ "profile_id": id }))).await
            {
                self.console.say(Tone::Problem, format!("The profile {id} was not released: {failure}")).await;
            }
        }))
        .await;
    }

    pub async fn save_log(&self, status: Value, log: Value) -> Result<(), Failure> {
        let mut arguments = without_nulls(
            json!({ "test_case_id": self.test_case_id, "execution_id": self.execution_id(), "status": status }),
        );
        arguments["structured_log"] = self.console.masking.value(&log);
        let saved = self.client.call("save_execution_log", arguments).await?;
        if let Some(id) = saved["execution_id"].as_str() {
            *self.execution_id.lock() = Some(id.into());
        }
        Ok(())
    }
}

#[async_trait]
impl Server for Platform<'_> {
    fn test_case_id(&self) -> String {
        self.test_case_id.clone()
    }

    fn execution_id(&self) -> Option<String> {
        self.execution_id.lock().clone()
    }

    async fn profile_for(&self, account: &Account) -> Result<Profile, Failure> {
        let (key, mut profiles) = (key_of(account), self.profiles.lock().await);
        if let Some(profile) = profiles.get(&key) {
            return Ok(profile.clone());
        }
        if self.console.interrupt.is_cancelled() {
            return Err(interrupted());
        }
        let arguments = without_nulls(json!({
            "role": account.role,
            "environment_id": self.environment_id,
            "properties": account.properties,
            "profile_name": account.profile_name,
            "preferred_profile_id": account.profile_id.as_deref().or(self.earlier_profiles[&key].as_str()),
        }));
        // An answer that is not waited for would leave its account locked.
        let given = despite_signal(self.console, self.client.call("acquire_profile", arguments)).await?;
        let text = |keys: &[&str]| keys.iter().find_map(|key| given[key].as_str()).map(String::from);
        let profile = Profile {
            id: text(&["profile_id"]).ok_or_else(|| Class::McpError.because("acquire_profile gave no `profile_id`"))?,
            email: text(&["email"]).unwrap_or_default(),
            role: account.role.clone(),
            password: text(&["password", "decrypted_password"]).unwrap_or_default(),
            display: text(&["profile_display", "profile_name", "email"]).unwrap_or_default(),
        };
        self.console.masking.add(&profile.password);
        profiles.insert(key, profile.clone());
        Ok(profile)
    }

    /// The parameters go as they are written, so that no secret leaves with them.
    async fn resolve(&self, Component { component, method, params }: &Component) -> Result<Vec<SavedAction>, Failure> {
        let resolved = self
            .client
            .call("resolve_action", json!({ "component_name": component, "method": method, "params": params }))
            .await?;
        json::decode(&resolved["steps"])
            .map_err(|why| Class::McpError.because(format!("The steps of {component} cannot be used: {why}")))
    }

    /// A placeholder's value stays inside the SQL string that holds it.
    async fn query(&self, component: &Component, profile: Option<&Profile>) -> Result<Value, Failure> {
        let mut query = component.params.get("query").filter(|it| it.is_string()).cloned();
        let query =
            query.as_mut().ok_or_else(|| Class::InvalidCommand.because("A backend action needs `params.query`"))?;
        self.placeholders.fill(query, profile, |value| value.replace('\'', "''"))?;
        self.placeholders.ensure_filled()?;
        self.client.call_data("supabase_query", json!({ "query": query })).await
    }

    fn saved_state(&self, profile: &Profile) -> Option<StorageState> {
        self.rehydrates.then(|| self.states.load(&profile.id))?
    }

    /// State that cannot be saved only costs a later run its shortcut.
    async fn save_state_once(&self, profile: &Profile, window: &Window) {
        if self.with_saved_state.lock().insert(profile.id.clone()) {
            let saved = window.storage_state().await.map_err(|failure| failure.detail);
            if let Err(why) =
                saved.and_then(|state| self.states.save(&profile.id, &state).map_err(|error| error.to_string()))
            {
                self.console.say(Tone::Warning, format!("The sign-in state was not saved: {why}")).await;
            }
        }
    }
}
