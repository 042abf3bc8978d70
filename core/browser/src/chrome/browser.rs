use super::{error::LaunchError, process::Process, sandbox};
use crate::{
    act::StorageState,
    cdp::{
        Session,
        commands::{CreateContext, CreateTarget, SetDownloadBehavior, SetPermission},
    },
    failure::{Class, Failure},
    intercept::{Credentials, Tape},
    page::{Emulation, Router, Window, WindowState, Windows, auto_attach},
};
use serde_json::json;
use std::time::Duration;
use tokio::time::timeout;

const START_PATIENCE: Duration = Duration::from_secs(60);

/// What it takes to reach a site that is not public.
#[derive(Clone, Default)]
pub struct Access {
    pub headers: Vec<(String, String)>,
    pub credentials: Option<Credentials>,
    pub proxy_credentials: Option<Credentials>,
    pub ignores_https_errors: bool,
}

/// What a window starts with.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub storage: Option<&'a StorageState>,
    pub emulation: &'a Emulation,
    /// All of the window's traffic goes through this.
    pub proxy: Option<&'a str>,
    pub access: &'a Access,
    /// The only origin that gets the headers and credentials of `access`.
    pub home: &'a str,
    pub is_for_stranger: bool,
    /// Whether to log requests.
    pub watches_traffic: bool,
    /// Whether to follow the timers that input starts.
    pub follows_timers: bool,
    /// Whether to note which elements listen for the pointer.
    pub follows_listeners: bool,
    pub tape: Option<&'a Tape>,
}

/// One Chrome process in a throwaway profile.
pub struct Browser {
    process: Process,
    root: Session,
    windows: Windows,
}

impl Browser {
    /// Starts Chrome without waiting for it. A window is shown only where there is a display.
    pub fn start(headless: bool) -> Result<Self, LaunchError> {
        let (process, commands, messages) = Process::start(headless)?;
        let windows = Windows::default();
        let root = Session::connect(commands, messages, |root| Router::new(root, windows.clone()));
        Ok(Self { process, root, windows })
    }

    /// Waits for Chrome's first answer. Call it once, before opening a window.
    pub async fn ready(&self) -> Result<(), LaunchError> {
        match timeout(START_PATIENCE, self.root.send(auto_attach())).await {
            Ok(Ok(_)) => Ok(()),
            _ => Err(self.process.start_failure()),
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.root.is_connected()
    }

    pub async fn open_window(&self, environment: &Environment<'_>) -> Result<Window, Failure> {
        let Environment {
            storage,
            emulation,
            proxy,
            access,
            home,
            is_for_stranger,
            watches_traffic,
            follows_timers,
            tape,
            ..
        } = *environment;
        if !self.process.is_sandboxed {
            sandbox::admit_without(is_for_stranger)?;
        }
        let routing =
            CreateContext { proxy_server: proxy.map(String::from), proxy_bypass_list: proxy.map(|_| "<-loopback>") };
        let context = self.root.send(routing).await?.browser_context_id;
        let state = self.windows.add(&context, emulation.clone());
        let window = Window::new(state, self.root.clone(), context.clone(), self.windows.clone());
        let downloads = (!is_for_stranger).then(|| self.process.downloads_folder());
        window.update(|state| {
            (state.is_for_stranger, state.downloads.folder) = (is_for_stranger, downloads.clone());
            (state.is_proxied, state.follows_timers) = (proxy.is_some(), follows_timers);
            state.follows_listeners = environment.follows_listeners;
            state.traffic.is_watched = watches_traffic;
            state.handlers.tape = tape.cloned().unwrap_or_default();
            state.ignores_https_errors = access.ignores_https_errors;
            let handlers = &mut state.handlers;
            (handlers.headers.origin, handlers.headers.added) = (home.into(), access.headers.clone());
            handlers.basic_auth.for_proxy.clone_from(&access.proxy_credentials);
            access.credentials.iter().for_each(|it| handlers.basic_auth.add(home.into(), it.clone()));
        });
        // A person's Chrome allows this unasked. Reading the clipboard stays refused.
        let permission = json!({ "name": "clipboard-write" });
        self.root.post(SetPermission { permission, setting: "granted", browser_context_id: context.clone() });
        if emulation.geolocation.is_some() {
            let permission = json!({ "name": "geolocation" });
            self.root.post(SetPermission { permission, setting: "granted", browser_context_id: context.clone() });
        }
        self.root.post(SetDownloadBehavior {
            behavior: if downloads.is_some() { "allowAndName" } else { "deny" },
            browser_context_id: context.clone(),
            download_path: downloads.map(|folder| folder.to_string_lossy().into_owned()),
            // This holds for the whole browser, whichever window it is said of.
            events_enabled: true,
        });
        self.root.send(CreateTarget { url: "about:blank", browser_context_id: context }).await?;
        // A navigation that overtakes the tab's set-up goes unreported.
        let is_set_up = |state: &WindowState| state.current_tab().map_or(true, |tab| tab.main_frame().world.is_some());
        let set_up = timeout(START_PATIENCE, window.until(is_set_up)).await;
        set_up.map_err(|_| Class::BrowserError.because("Chrome did not open a tab"))?;
        if let Some(storage) = storage {
            storage.load(&window).await?;
        }
        Ok(window)
    }

    /// Resolves once Chrome has ended and its profile is gone.
    pub async fn close(self) {
        self.root.disconnect();
        self.process.finish().await;
    }
}
