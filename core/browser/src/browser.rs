use crate::{
    Class, Emulation, Failure, LaunchError, StorageState, Window,
    cdp::Session,
    chrome::{Process, sandbox},
    state::{Router, WindowState, Windows, auto_attach},
};
use chromiumoxide::cdp::browser_protocol::{
    browser::{
        PermissionDescriptor, PermissionSetting, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
        SetPermissionParams,
    },
    target::{CreateBrowserContextParams, CreateTargetParams},
};
use std::time::Duration;
use tokio::time::timeout;

const START_PATIENCE: Duration = Duration::from_secs(60);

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

    /// A blank window with cookies and storage of its own. With `proxy`, all its traffic goes through that.
    pub async fn open_window(
        &self,
        storage: Option<&StorageState>,
        emulation: &Emulation,
        proxy: Option<&str>,
    ) -> Result<Window, Failure> {
        if !self.process.is_sandboxed {
            sandbox::admit_without(proxy.is_some()).map_err(|why| Class::BrowserError.because(why.to_string()))?;
        }
        let (proxy_server, proxy_bypass_list) = (proxy.map(String::from), proxy.map(|_| "<-loopback>".into()));
        let context = CreateBrowserContextParams { proxy_server, proxy_bypass_list, ..Default::default() };
        let context = self.root.send(context).await?.browser_context_id;
        let window = Window::new(
            self.windows.add(context.as_ref(), emulation.clone()),
            self.root.clone(),
            context.clone(),
            self.windows.clone(),
        );
        window.update(|state| state.is_proxied = proxy.is_some());
        if emulation.geolocation.is_some() {
            let grant = SetPermissionParams::new(PermissionDescriptor::new("geolocation"), PermissionSetting::Granted);
            self.root.post(SetPermissionParams { browser_context_id: Some(context.clone()), ..grant });
        }
        self.root.post(SetDownloadBehaviorParams {
            browser_context_id: Some(context.clone()),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny)
        });
        let tab =
            CreateTargetParams { browser_context_id: Some(context.clone()), ..CreateTargetParams::new("about:blank") };
        self.root.send(tab).await?;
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
