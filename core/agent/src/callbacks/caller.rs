//! Builds a [`Caller`] from the built-in parts of a runner and the user's own.

use super::{provider::Providers, request::Request};
use crate::{
    Caller, Result, Runner, Stores,
    model::ModelProvider,
    store::Store,
    trace::{Notice, Observer},
};
use kit_host::Host;
use serde::{Deserialize, de::IgnoredAny};
use std::{pin::pin, sync::Arc};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

/// Which parts are the user's own objects for this call, and so are called back.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Callbacks {
    agents: Option<bool>,
    sessions: Option<bool>,
    contexts: Option<bool>,
    logs: Option<bool>,
    model: Option<bool>,
    is_traced: Option<bool>,
    is_cancellable: Option<bool>,
    is_cancelled: Option<bool>,
}

/// The built-in parts of a runner. One that is absent is always called back.
#[derive(Clone)]
pub struct BuiltIn {
    /// Of agents, sessions, contexts and logs.
    pub stores: [Option<Arc<dyn Store>>; 4],
    pub vendors: Option<Arc<Providers>>,
}

impl Callbacks {
    fn caller(&self, runner: Arc<Runner>, built_in: BuiltIn, host: Arc<Host>) -> Caller {
        let store = |is_users: Option<bool>, built_in: Option<Arc<dyn Store>>| match built_in {
            Some(store) if is_users != Some(true) => store,
            _ => host.clone(),
        };
        let [agents, sessions, contexts, logs] = built_in.stores;
        let stores = Stores {
            agents: store(self.agents, agents),
            sessions: store(self.sessions, sessions),
            contexts: store(self.contexts, contexts),
            logs: store(self.logs, logs),
        };
        let model: Arc<dyn ModelProvider> = match built_in.vendors {
            Some(vendors) if self.model != Some(true) => Arc::new(vendors.reading(host.clone())),
            _ => host.clone(),
        };
        let is_traced = self.is_traced == Some(true);
        Caller {
            runner,
            stores,
            model,
            tools: host.clone(),
            observer: host,
            is_traced,
            cancel: CancellationToken::new(),
        }
    }

    /// Does `work` on behalf of the host, and passes the host's cancellation on to it.
    pub async fn serve<T, Work: Future<Output = Result<T>>>(
        self,
        runner: Arc<Runner>,
        built_in: BuiltIn,
        host: Host,
        work: impl FnOnce(Caller) -> Work,
    ) -> Result<T> {
        let caller = self.caller(runner, built_in, Arc::new(host.clone()));
        let cancel = caller.cancel.clone();
        if self.is_cancelled == Some(true) {
            cancel.cancel();
        }
        let mut work = pin!(work(caller));
        tokio::select! {
            biased;
            _ = host.call::<IgnoredAny>(&Request::Cancellation), if self.is_cancellable == Some(true) => cancel.cancel(),
            outcome = &mut work => return outcome,
        }
        work.await
    }
}

impl Observer for Host {
    fn tell(&self, notice: &Notice) {
        Host::tell(self, notice);
    }
}
