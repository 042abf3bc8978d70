use kit_util::{json, text};
use serde_json::Value;
use std::{env, path::Path};
use url::Url;

const FOLDERS_SEARCHED: usize = 10;

fn usable(token: &str) -> Option<String> {
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

fn token_of(server: &Value) -> Option<String> {
    let mut headers = server["headers"].as_object().into_iter().flatten();
    let header =
        headers.find(|(name, _)| name.eq_ignore_ascii_case("authorization")).and_then(|(_, value)| value.as_str());
    header.and_then(|value| usable(value.strip_prefix("Bearer ")?)).or_else(|| {
        let url = Url::parse(server["url"].as_str()?).ok()?;
        url.query_pairs().find(|(name, _)| name == "apiKey").and_then(|(_, key)| usable(&key))
    })
}

/// The file gives only the token. Were it to give the address too, any checkout could send the token elsewhere.
fn token_in(folder: &Path) -> Option<String> {
    let config: Value = json::parse(&text::read_file(&folder.join(".mcp.json"), 16).ok()?).ok()?;
    let servers = config["mcpServers"].as_object()?;
    let others = servers.iter().filter(|(name, _)| name.starts_with("st4ck-")).map(|(_, server)| server);
    ["st4ck-qa", "st4ck"].iter().filter_map(|name| servers.get(*name)).chain(others).find_map(token_of)
}

pub fn find(argument: Option<String>) -> Option<String> {
    let given = [env::var("ST4CK_TOKEN").ok(), argument].into_iter().flatten().find_map(|token| usable(&token));
    given.or_else(|| env::current_dir().ok()?.ancestors().take(FOLDERS_SEARCHED).find_map(token_in))
}
