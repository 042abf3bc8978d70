use super::error::LaunchError;
use std::{
    env,
    path::{Path, PathBuf},
};

/// Commands on `PATH`, then file patterns. A name in braces is that tool's browser cache.
struct Places {
    names: &'static [&'static str],
    patterns: &'static [&'static str],
}

const HEADLESS_SHELLS: Places = Places {
    names: &["chrome-headless-shell", "chromium-headless-shell"],
    patterns: &[
        "{playwright}/chromium_headless_shell-*/*/chrome-headless-shell",
        "{playwright}/chromium_headless_shell-*/*/headless_shell",
        "{puppeteer}/chrome-headless-shell/*/*/chrome-headless-shell",
    ],
};

const FULL_BROWSERS: Places = Places {
    names: &["google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome", "microsoft-edge"],
    patterns: &[
        "/opt/google/chrome/chrome",
        "/usr/lib/chromium/chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "{playwright}/chromium-*/*/chrome",
        "{playwright}/chromium-*/*/*.app/Contents/MacOS/*",
        "{puppeteer}/chrome/*/*/chrome",
        "{puppeteer}/chrome/*/*/*.app/Contents/MacOS/*",
    ],
};

/// The Chrome to run: `CHROME_PATH`, else the first one installed.
pub fn find_browser(headless: bool) -> Result<PathBuf, LaunchError> {
    if let Some(path) = variable("CHROME_PATH") {
        return which::which(&path).map_err(|_| LaunchError::BadChromePath(path));
    }
    let order = if headless { [HEADLESS_SHELLS, FULL_BROWSERS] } else { [FULL_BROWSERS, HEADLESS_SHELLS] };
    order.iter().find_map(Places::search).ok_or_else(|| LaunchError::NotFound {
        names: order.iter().flat_map(|places| places.names).copied().collect::<Vec<_>>().join(", "),
        places: order.iter().flat_map(Places::expanded).collect::<Vec<_>>().join(", "),
    })
}

pub fn has_display() -> bool {
    cfg!(target_os = "macos") || variable("DISPLAY").or_else(|| variable("WAYLAND_DISPLAY")).is_some()
}

/// Refuses where no window could be shown to a person.
pub fn ensure_showable() -> Result<(), LaunchError> {
    if !has_display() {
        return Err(LaunchError::NoDisplay);
    }
    match find_browser(false) {
        Ok(path) if is_headless_shell(&path) => Err(LaunchError::NoWindow(format!("{} shows none", path.display()))),
        Err(LaunchError::NotFound { .. }) => Err(LaunchError::NoWindow("no Chrome was found".into())),
        found => found.map(drop),
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Places {
    fn search(&self) -> Option<PathBuf> {
        let newest = |pattern: String| {
            let installed = glob::glob(&pattern).ok()?.flatten().filter_map(|path| which::which(path).ok());
            installed.max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok())
        };
        self.names.iter().find_map(|name| which::which(name).ok()).or_else(|| self.expanded().find_map(newest))
    }

    fn expanded(&self) -> impl Iterator<Item = String> {
        let home = env::home_dir().unwrap_or_default();
        let caches = match cfg!(target_os = "macos") {
            true => home.join("Library/Caches"),
            false => variable("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache")),
        };
        let folder =
            |name, default: PathBuf| glob::Pattern::escape(&variable(name).unwrap_or(default).to_string_lossy());
        let playwright = folder("PLAYWRIGHT_BROWSERS_PATH", caches.join("ms-playwright"));
        let puppeteer = folder("PUPPETEER_CACHE_DIR", home.join(".cache/puppeteer"));
        self.patterns.iter().map(move |it| it.replace("{playwright}", &playwright).replace("{puppeteer}", &puppeteer))
    }
}

pub fn is_headless_shell(executable: &Path) -> bool {
    executable.file_name().is_some_and(|name| name.to_string_lossy().replace('_', "-").ends_with("headless-shell"))
}
