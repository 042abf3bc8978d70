use super::{environment::Environment, error::LaunchError, flags::Launch, process::Process, sandbox};
use crate::{
    cdp::{
        CdpError, Session,
        commands::{AttachToTarget, CreateContext, CreateTarget, DisposeContext, SetDownloadBehavior, SetPermission},
    },
    failure::{Class, Failure},
    page::{Router, Traces, Window, WindowState, Windows, Wiped, auto_attach, run_frame_clock},
};
use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::json;
use std::{
    iter,
    mem::take,
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};
use tokio::{sync::Notify, task::JoinHandle, time::timeout};
use tokio_util::task::AbortOnDropHandle;

const START_PATIENCE: Duration = Duration::from_secs(60);
const REUSE_PATIENCE: Duration = Duration::from_secs(2);

/// One Chrome process in a throwaway profile.
pub struct Browser {
    process: Process,
    launch: Launch,
    root: Session,
    windows: Windows,
    /// Of the frame clock, if it has one.
    demand: Option<Arc<Notify>>,
    takes_frames: OnceLock<bool>,
    _clock: Option<AbortOnDropHandle<()>>,
    windows_opened: AtomicUsize,
    closing: Mutex<Vec<JoinHandle<Option<Wiped>>>>,
}

impl Browser {
    /// Starts Chrome without waiting for it. A window is shown only where there is a display.
    pub fn start(launch: Launch) -> Result<Self, LaunchError> {
        let (process, commands, messages) = Process::start(launch)?;
        let windows = Windows::default();
        let root = Session::connect(commands, messages, |root| Router::new(root, windows.clone()));
        let demand = (launch == Launch::Fast).then(Arc::<Notify>::default);
        let clock = demand.clone().map(|demand| tokio::spawn(run_frame_clock(root.clone(), windows.clone(), demand)));
        Ok(Self {
            process,
            launch,
            root,
            windows,
            demand,
            takes_frames: OnceLock::new(),
            _clock: clock.map(AbortOnDropHandle::new),
            windows_opened: 0.into(),
            closing: Mutex::default(),
        })
    }

    /// Waits for Chrome's first answer. Call it once, before opening a window.
    pub async fn ready(&self) -> Result<(), LaunchError> {
        match timeout(START_PATIENCE, self.root.send(auto_attach())).await {
            Ok(Ok(_)) => Ok(()),
            _ => Err(self.process.start_failure()),
        }
    }

    /// Whether it was started for frames on demand, and has turned out to be a build that lacks them.
    pub fn has_refused_frames(&self) -> bool {
        self.takes_frames.get() == Some(&false)
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.root.is_connected()
    }

    pub fn windows_opened(&self) -> usize {
        self.windows_opened.load(Ordering::Relaxed)
    }

    pub async fn open_window(&self, environment: &Environment<'_>) -> Result<Window, Failure> {
        if !self.process.is_sandboxed {
            sandbox::admit_without(environment.is_for_stranger)?;
        }
        let is_first = self.windows_opened.fetch_add(1, Ordering::Relaxed) == 0;
        let is_fast = self.demand.is_some();
        let may_reuse = is_fast && environment.may_share_context();
        let wiped = self.take_wiped(may_reuse.then_some(environment.home)).await;
        let is_reused = wiped.is_some();
        tracing::debug!(is_fast, is_reused, "opening a window");
        let (context, target) = match wiped {
            Some(Wiped { context, target, .. }) => (context, Some(target)),
            None => (self.create_context(environment).await?, None),
        };
        let state = self.windows.add(&context, environment.emulation.clone());
        let window = Window::new(state, self.root.clone(), context.clone(), self.windows.clone());
        window.update(|state| {
            environment.apply_to(state);
            state.downloads.folder = self.downloads_folder(environment);
            state.frames.demand.clone_from(&self.demand);
            state.traces = if may_reuse { Traces::within(environment.home) } else { Traces::default() };
        });
        let tab = CreateTarget {
            url: "about:blank",
            browser_context_id: context,
            enable_begin_frame_control: is_fast.then_some(true),
        };
        let opened = match target {
            Some(target_id) => self.root.send(AttachToTarget { target_id, flatten: true }).await,
            None => self.root.send(tab).await,
        };
        if is_fast && self.takes_frames.get().is_none() {
            let takes_frames = match opened {
                Ok(_) => timeout(START_PATIENCE, window.takes_frames()).await.unwrap_or_default(),
                Err(ref error) => !matches!(error, CdpError::Refused(_)),
            };
            self.takes_frames.get_or_init(|| takes_frames);
        }
        // A navigation that overtakes the tab's set-up goes unreported.
        let is_set_up = |state: &WindowState| state.current_tab().map_or(true, |tab| tab.main_frame().world.is_some());
        let set_up = async {
            opened?;
            let waited =
                timeout(if is_reused { REUSE_PATIENCE } else { START_PATIENCE }, window.until(is_set_up)).await;
            waited.map_err(|_| Class::BrowserError.because("Chrome did not open a tab"))?;
            window.url()
        };
        match set_up.await {
            // Its renderer has died while it waited.
            Err(_) if is_reused => {
                window.forget(false);
                return Box::pin(self.open_window(environment)).await;
            }
            outcome => outcome?,
        };
        // A shown window has the person's own clipboard, and another window may be about to paste.
        if !is_first && self.launch != Launch::Headed && self.windows.all().len() == 1 {
            window.empty_clipboard().await?;
        }
        if let Some(storage) = environment.storage {
            storage.load(&window).await?;
        }
        Ok(window)
    }

    /// The window's pages end at once. The next window may get its tab.
    pub fn close_window(&self, window: Window) {
        let closing = tokio::spawn(window.close());
        self.closing.lock().push(closing);
    }

    async fn take_wiped(&self, home: Option<&str>) -> Option<Wiped> {
        let closing = take(&mut *self.closing.lock());
        let mut fitting = None;
        for wiped in join_all(closing).await.into_iter().flatten().flatten() {
            match fitting {
                None if Some(&*wiped.home) == home => fitting = Some(wiped),
                _ => self.root.post(DisposeContext { browser_context_id: wiped.context }),
            }
        }
        fitting
    }

    fn downloads_folder(&self, environment: &Environment) -> Option<PathBuf> {
        (!environment.is_for_stranger).then(|| self.process.downloads_folder())
    }

    async fn create_context(&self, environment: &Environment<'_>) -> Result<String, Failure> {
        let Environment { proxy, emulation, .. } = *environment;
        let routing =
            CreateContext { proxy_server: proxy.map(String::from), proxy_bypass_list: proxy.map(|_| "<-loopback>") };
        let context = self.root.send(routing).await?.browser_context_id;
        // A person's Chrome allows writing to the clipboard unasked. Reading it stays refused.
        for name in iter::once("clipboard-write").chain(emulation.geolocation.map(|_| "geolocation")) {
            let permission = json!({ "name": name });
            self.root.post(SetPermission { permission, setting: "granted", browser_context_id: context.clone() });
        }
        let downloads = self.downloads_folder(environment);
        self.root.post(SetDownloadBehavior {
            behavior: if downloads.is_some() { "allowAndName" } else { "deny" },
            browser_context_id: context.clone(),
            download_path: downloads.map(|folder| folder.to_string_lossy().into_owned()),
            // This holds for the whole browser, whichever window it is said of.
            events_enabled: true,
        });
        Ok(context)
    }

    /// Resolves once Chrome has ended and its profile is gone.
    pub async fn close(self) {
        self.root.disconnect();
        self.process.finish().await;
    }
}
