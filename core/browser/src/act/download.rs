use super::text_pattern::TextPattern;
use crate::{
    failure::{Class, Failure},
    page::{DOWNLOADS_LIMIT_MIB, Download, Transfer, Window},
    step::{Obstacle, Step},
};
use kit_util::text::{clip, decode};
use parking_lot::Mutex;
use std::collections::HashMap;
use tokio::fs;

impl Window {
    /// Gives the name of a complete download that fits.
    pub async fn expect_download(
        &self,
        goal: &str,
        name: Option<&TextPattern>,
        contains: Option<&str>,
        step: &Step<'_>,
    ) -> Result<String, Failure> {
        if self.is_for_stranger() {
            return Err(Class::InvalidCommand.because("Downloads are off, since the caller is not trusted"));
        }
        // A complete file does not change, so it is read once.
        let unfit = &Mutex::new(HashMap::<String, String>::new());
        let found = step.retry(goal, |_| async move {
            self.url()?;
            let mut objections = Vec::new();
            for download in self.read(|state| state.downloads.all.clone()).into_iter().rev() {
                let known = unfit.lock().get(&download.id).cloned();
                let Some(why) = (if known.is_some() { known } else { objection(&download, name, contains).await })
                else {
                    self.update(|state| state.downloads.claim(&download.id));
                    return Ok(download.name);
                };
                objections.push(format!("{:?}{why}", clip(&download.name, 100)));
                if download.transfer == Transfer::Complete {
                    unfit.lock().insert(download.id, why);
                }
            }
            objections.truncate(5);
            let found = if objections.is_empty() { "none".into() } else { objections.join("; ") };
            Err(Obstacle::Differs(format!("found {found}")).into())
        });
        found.await
    }
}

/// Reads on from the download's name.
async fn objection(download: &Download, name: Option<&TextPattern>, contains: Option<&str>) -> Option<String> {
    match download.transfer {
        _ if name.is_some_and(|name| !name.matches_value(&download.name)) => Some(String::new()),
        Transfer::Running => Some(", which had not ended".into()),
        Transfer::Broken => Some(", which broke off".into()),
        Transfer::TooLarge => Some(format!(", which was stopped at the limit of {DOWNLOADS_LIMIT_MIB} MiB")),
        Transfer::Complete => {
            let wanted = contains?;
            match fs::read(&download.path).await {
                Ok(bytes) => {
                    let text = decode(&bytes);
                    (!text.contains(wanted)).then(|| format!(", which holds {:?}", clip(&text, 200)))
                }
                Err(error) => Some(format!(", which could not be read: {error}")),
            }
        }
    }
}
