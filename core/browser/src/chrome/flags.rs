/// None of these changes what a page's scripts do.
const ALWAYS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--use-mock-keychain",
    // No traffic but the page's own.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    // A tab that nobody looks at runs as one in front does.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    // Input is otherwise dropped until a new document has painted.
    "--allow-pre-commit-input",
    // A restored document announces neither its load nor its worlds.
    "--disable-back-forward-cache",
    // RenderDocument builds a new compositor for each page of one site.
    "--disable-features=RenderDocument,PaintHolding,Prerender2,HttpsUpgrades,Translate,MediaRouter,OptimizationHints",
    // Containers often have a tiny /dev/shm.
    "--disable-dev-shm-usage",
    "--enable-unsafe-swiftshader",
];

const HEADLESS: &[&str] = &[
    "--headless",
    "--hide-scrollbars",
    "--mute-audio",
    // Two processes fewer to start.
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    // Tells style sheets that there is a mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// See `page/frame_clock.rs`. An animation that is left to the compositor would wait for a painted frame.
const FRAMES_ON_DEMAND: &[&str] = &["--run-all-compositor-stages-before-draw", "--disable-threaded-animation"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launch {
    Headed,
    Headless,
    /// Headless, with frames on demand.
    Fast,
}

pub fn flags(launch: Launch, is_sandboxed: bool) -> impl Iterator<Item = &'static str> {
    let sets = [
        (ALWAYS, true),
        (HEADLESS, launch != Launch::Headed),
        (FRAMES_ON_DEMAND, launch == Launch::Fast),
        (&["--no-sandbox"], !is_sandboxed),
    ];
    sets.into_iter().filter(|(_, applies)| *applies).flat_map(|(set, _)| set).copied()
}
