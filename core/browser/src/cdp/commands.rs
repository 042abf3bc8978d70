//! The commands that are sent, with the fields that are used.

use super::{
    events::{Document, Header, Remote, Thrown, incoming},
    session::Command,
};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;
use serde_with::skip_serializing_none;

macro_rules! parameters {
    ($($name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        #[skip_serializing_none]
        #[derive(Clone, Debug, Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $kind),* }
    )*};
}

macro_rules! commands {
    (@reply) => { IgnoredAny };
    (@reply $reply:ty) => { $reply };
    ($($method:literal $name:ident $fields:tt $(-> $reply:ty)?;)*) => {$(
        parameters! { $name $fields }

        impl Command for $name {
            const METHOD: &'static str = $method;
            type Reply = commands!(@reply $($reply)?);
        }
    )*};
}

type Word = &'static str;

commands! {
    "Browser.setDownloadBehavior" SetDownloadBehavior {
        behavior: Word, browser_context_id: String, download_path: Option<String>, events_enabled: bool,
    };
    "Browser.cancelDownload" CancelDownload { guid: String, browser_context_id: String };
    "Browser.getWindowForTarget" GetWindow { target_id: String } -> WindowFound;
    "Browser.setWindowBounds" SetWindowBounds { window_id: i64, bounds: Value };
    "Browser.setPermission" SetPermission { permission: Value, setting: Word, browser_context_id: String };

    "Target.createBrowserContext" CreateContext {
        proxy_server: Option<String>, proxy_bypass_list: Option<Word>,
    } -> ContextMade;
    "Target.disposeBrowserContext" DisposeContext { browser_context_id: String };
    "Target.createTarget" CreateTarget {
        url: Word, browser_context_id: String, enable_begin_frame_control: Option<bool>,
    };
    "Target.setAutoAttach" SetAutoAttach { auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool };
    "Target.attachToTarget" AttachToTarget { target_id: String, flatten: bool };
    "Target.detachFromTarget" DetachFromTarget { session_id: String };

    "Page.enable" EnablePage {};
    "Page.enable" ReportFileChoosers { enable_file_chooser_opened_event: bool };
    "Page.close" ClosePage {};
    "Page.navigate" Navigate { url: String } -> NavigationBegun;
    "Page.reload" Reload {};
    "Page.getNavigationHistory" GetHistory {} -> History;
    "Page.navigateToHistoryEntry" GoToEntry { entry_id: i64 };
    "Page.bringToFront" BringToFront {};
    "Page.stopLoading" StopLoading {};
    "Page.resetNavigationHistory" ResetHistory {};
    "Page.getFrameTree" GetFrameTree {} -> Frames;
    "Page.handleJavaScriptDialog" HandleDialog { accept: bool, prompt_text: Option<String> };
    "Page.setInterceptFileChooserDialog" InterceptFileChooser { enabled: bool };
    "Page.addScriptToEvaluateOnNewDocument" AddScript { source: Word, world_name: Option<Word>, run_immediately: bool };
    "Page.addScriptToEvaluateOnNewDocument" AddSetting { source: String, world_name: Word, run_immediately: bool };
    "Page.getLayoutMetrics" GetLayoutMetrics {} -> LayoutMetrics;
    "Page.captureScreenshot" CaptureScreenshot {
        format: Word, quality: Option<u8>, clip: Option<Clip>, capture_beyond_viewport: bool,
    } -> Screenshot;

    "HeadlessExperimental.beginFrame" BeginFrame { no_display_updates: bool };

    "Runtime.enable" EnableRuntime {};
    "Runtime.runIfWaitingForDebugger" Resume {};
    "Runtime.addBinding" AddBinding { name: Word, execution_context_name: Word };
    "Runtime.addBinding" AddPageBinding { name: Word };
    "Runtime.evaluate" EvaluateIn { expression: String, context_id: i64 };
    "Runtime.releaseObject" ReleaseObject { object_id: String };
    "Runtime.evaluate" Evaluate {
        expression: String, await_promise: bool, user_gesture: bool, timeout: Option<f64>,
    } -> Evaluated;
    "Runtime.callFunctionOn" CallFunction {
        function_declaration: Word, unique_context_id: String, arguments: Vec<Argument>, await_promise: bool,
    } -> Evaluated;
    "Runtime.callFunctionOn" CallMethod { function_declaration: Word, object_id: String, await_promise: bool };

    "DOM.getFrameOwner" GetFrameOwner { frame_id: String } -> FrameOwner;
    "DOM.resolveNode" ResolveNode { backend_node_id: u64 } -> Resolved;
    "DOM.resolveNode" ResolveNodeIn { backend_node_id: u64, execution_context_id: i64 } -> Resolved;
    "DOM.enable" EnableDom {};
    "DOM.getFileInfo" GetFileInfo { object_id: String } -> FileInfo;
    "DOM.describeNode" DescribeNode { object_id: String } -> Described;
    "DOM.getBoxModel" GetBoxModel { object_id: String } -> Measured;
    "DOM.scrollIntoViewIfNeeded" ScrollIntoView { object_id: String };
    "DOM.setFileInputFiles" SetFiles { object_id: String, files: Vec<String> };

    "Overlay.enable" EnableOverlay {};
    "Overlay.setInspectMode" SetInspectMode { mode: Word, highlight_config: Value };

    "Input.cancelDragging" CancelDragging {};
    "Input.insertText" InsertText { text: String };
    "Input.dispatchMouseEvent" MouseEvent {
        r#type: Word, x: f64, y: f64, modifiers: u8, button: Option<Word>, buttons: Option<u8>,
        click_count: Option<u8>, force: Option<f64>,
    };
    "Input.dispatchMouseEvent" WheelEvent { r#type: Word, x: f64, y: f64, delta_x: f64, delta_y: f64 };
    "Input.dispatchKeyEvent" KeyEvent {
        r#type: Word, key: String, code: String, windows_virtual_key_code: u8, location: u8, modifiers: u8,
        text: Option<String>, unmodified_text: Option<String>, commands: Option<[Word; 1]>, is_keypad: bool,
    };

    "Network.enable" EnableNetwork { max_total_buffer_size: u32, max_resource_buffer_size: u32, max_post_data_size: u32 };
    "Network.clearBrowserCache" ClearCache {};
    "Network.setCacheDisabled" DisableCache { cache_disabled: bool };
    "Network.setBypassServiceWorker" BypassServiceWorker { bypass: bool };
    "Security.setIgnoreCertificateErrors" IgnoreCertificateErrors { ignore: bool };
    "Storage.clearCookies" ClearCookies { browser_context_id: String };
    "Storage.clearDataForOrigin" ClearStorage { origin: String, storage_types: Word };
    "Storage.getCookies" GetCookies { browser_context_id: String } -> Cookies;
    "Storage.setCookies" SetCookies { browser_context_id: String, cookies: Vec<Cookie> };

    "Fetch.enable" EnableFetch { patterns: Vec<RequestPattern>, handle_auth_requests: bool };
    "Fetch.disable" DisableFetch {};
    "Fetch.continueRequest" ContinueRequest { request_id: String };
    "Fetch.continueRequest" ContinueWithHeaders { request_id: String, headers: Vec<Header> };
    "Fetch.getResponseBody" GetResponseBody { request_id: String } -> Body;
    "Fetch.failRequest" FailRequest { request_id: String, error_reason: Word };
    "Fetch.continueWithAuth" ContinueWithAuth { request_id: String, auth_challenge_response: ChallengeResponse };
    "Fetch.fulfillRequest" FulfillRequest {
        request_id: String, response_code: u16, response_phrase: Option<Word>, response_headers: Vec<Header>, body: String,
    };

    "Emulation.setFocusEmulationEnabled" EmulateFocus { enabled: bool };
    "Emulation.setScriptExecutionDisabled" DisableScripts { value: bool };
    "Emulation.setDeviceMetricsOverride" EmulateDevice {
        width: u32, height: u32, screen_width: u32, screen_height: u32, device_scale_factor: f64, mobile: bool,
    };
    "Emulation.clearDeviceMetricsOverride" ClearEmulatedDevice {};
    "Emulation.setGeolocationOverride" EmulatePlace { latitude: f64, longitude: f64, accuracy: f64 };
    "Emulation.setUserAgentOverride" EmulateUserAgent { user_agent: String, accept_language: Option<String> };
    "Emulation.setLocaleOverride" EmulateLocale { locale: String };
    "Emulation.setTimezoneOverride" EmulateTimezone { timezone_id: Word };
    "Emulation.setEmulatedMedia" EmulateMedia { features: Vec<MediaFeature> };
}

parameters! {
    Argument { value: Value }
    Clip { x: f64, y: f64, width: f64, height: f64, scale: f64 }
    RequestPattern { url_pattern: Option<String>, resource_type: Option<Word>, request_stage: Option<Word> }
    ChallengeResponse { response: Word, username: Option<String>, password: Option<String> }
    MediaFeature { name: Word, value: String }
}

incoming! {
    ContextMade { browser_context_id: String }
    WindowFound { window_id: i64 }
    FileInfo { path: String }
    NavigationBegun { loader_id: Option<String>, error_text: Option<String> }
    History { current_index: usize, entries: Vec<HistoryEntry> }
    HistoryEntry { id: i64, url: String }
    Frames { frame_tree: FrameTree }
    FrameTree { frame: Document }
    LayoutMetrics { css_visual_viewport: Scrolled, css_content_size: Size }
    Scrolled { page_x: f64, page_y: f64, client_width: f64, client_height: f64 }
    Size { width: f64, height: f64 }
    Screenshot { data: String }
    Evaluated { result: Remote, exception_details: Option<Thrown> }
    Described { node: Node }
    Node { frame_id: Option<String>, attributes: Option<Vec<String>> }
    FrameOwner { backend_node_id: u64 }
    Resolved { object: Remote }
    Measured { model: BoxModel }
    BoxModel { content: [f64; 8], border: [f64; 8] }
    Body { body: String, base64_encoded: bool }
    Cookies { cookies: Vec<Cookie> }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub url: Option<String>,
    pub domain: Option<String>,
    pub path: Option<String>,
    pub expires: Option<f64>,
    pub http_only: Option<bool>,
    pub secure: Option<bool>,
    pub same_site: Option<SameSite>,
    pub partition_key: Option<Value>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}
