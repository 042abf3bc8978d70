//! Runs users' JavaScript in the page's own scope.

use crate::{
    cdp::{CdpError, Session, commands::Evaluate},
    failure::{Class, Failure},
    page::Window,
    step::{Obstacle, Step},
};
use kit_util::json;
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;

/// The least time that a script gets, so that a step with no time left can still look once.
const SHORTEST_RUN: Duration = Duration::from_millis(250);

/// A value with no JSON form, such as a cyclic one, becomes its text.
/// It is written out here since old libraries replace `JSON`, and give arrays a `toJSON`.
const AS_JSON: &str = r#"value => {
  const escape = it => "\\u" + it.charCodeAt(0).toString(16).padStart(4, "0");
  const quote = it => '"' + `${it}`.replace(/["\\\x00-\x1f\ud800-\udfff]/gu, escape) + '"';
  const write = (it, holders) => {
    if (typeof it === "object" && typeof it?.toJSON === "function" && !Array.isArray(it)) it = it.toJSON();
    if (it instanceof String || it instanceof Number || it instanceof Boolean) it = it.valueOf();
    if (typeof it === "string" || typeof it === "bigint") return quote(it);
    if (typeof it === "number") return isFinite(it) ? `${it}` : "null";
    if (typeof it === "boolean" || it === null) return `${it}`;
    if (typeof it !== "object") return undefined;
    if (holders.includes(it)) throw new TypeError();
    const within = [...holders, it], parts = [];
    if (Array.isArray(it)) {
      for (let at = 0; at < it.length; at++) parts.push(write(it[at], within) ?? "null");
      return `[${parts.join()}]`;
    }
    for (const key of Object.keys(it)) {
      const text = write(it[key], within);
      if (text) parts.push(`${quote(key)}:${text}`);
    }
    return `{${parts.join()}}`;
  };
  try { return write(value, []) ?? "null" } catch { return quote(value) }
}"#;
const AS_TRUTH: &str = "value => `${!!value}`";

enum Outcome {
    Value(Value),
    Threw(String),
    Unparsable(String),
    Overran,
}

/// A function is called: it would otherwise count as true, whatever it returns.
async fn run_expression(
    session: &Session,
    expression: &str,
    convert: &str,
    limit: Duration,
) -> Result<Outcome, CdpError> {
    let program = format!(
        "(async (run, convert) => {{ try {{ const it = await run(); return convert(typeof it === 'function' ? await it() : it) }} \
         catch (error) {{ return '!' + (error?.stack?.split('\\n    at ')[0] ?? error) }} }})(async () => (\n{expression}\n), {convert})"
    );
    let reply = session.send(Evaluate {
        expression: program,
        await_promise: true,
        user_gesture: true,
        // Ends an endless loop, which would otherwise block every later step. Our own limit comes just before.
        timeout: Some(limit.as_secs_f64() * 1000.0 + 100.0),
    });
    let reply = match timeout(limit, reply).await {
        Ok(Err(CdpError::Refused(why))) if why.contains("terminated") => return Ok(Outcome::Overran),
        Ok(reply) => reply?,
        Err(_) => return Ok(Outcome::Overran),
    };
    if let Some(thrown) = reply.exception_details {
        return Ok(Outcome::Unparsable(reply.result.description.unwrap_or(thrown.text)));
    }
    let text = reply.result.value.as_ref().and_then(Value::as_str).unwrap_or("null");
    Ok(match text.strip_prefix('!') {
        Some(error) => Outcome::Threw(error.into()),
        None => json::from_javascript(text)
            .map_or_else(|error| Outcome::Threw(format!("a value that cannot be read: {error}")), Outcome::Value),
    })
}

/// Statements work too, and give the value of the last.
async fn run(session: &Session, js: &str, convert: &str, step: &Step<'_>) -> Result<Outcome, CdpError> {
    let limit = step.remaining().max(SHORTEST_RUN);
    match run_expression(session, js.trim_end().trim_end_matches(';'), convert, limit).await? {
        Outcome::Unparsable(_) => {}
        outcome => return Ok(outcome),
    }
    Ok(match run_expression(session, &format!("(0, eval)({})", json::to_string(&js)), convert, limit).await? {
        Outcome::Threw(error) if error.starts_with("SyntaxError") && !error.contains("JSON") => {
            Outcome::Unparsable(error)
        }
        outcome => outcome,
    })
}

fn threw(error: &str) -> Failure {
    Class::EvaluateFailed.because(format!("The script threw {error}"))
}

impl Window {
    pub async fn evaluate(&self, js: &str, step: &Step<'_>) -> Result<Value, Failure> {
        const GOAL: &str = "for the script";
        self.begin_action(step);
        let world = step.retry(GOAL, |_| self.steady_world(None, step)).await?;
        let value = match run(&world.session, js, AS_JSON, step).await {
            Ok(Outcome::Value(value)) => value,
            Ok(Outcome::Threw(error) | Outcome::Unparsable(error)) => return Err(threw(&error)),
            Ok(Outcome::Overran) => return Err(step.gave_up(Class::Timeout, GOAL, "it did not finish")),
            Err(error) if error.is_document_gone() => {
                self.url()?;
                return Err(Class::EvaluateFailed.because("The page went away before the script finished"));
            }
            Err(error) => return Err(error.into()),
        };
        self.settle(&world, false, step).await?;
        Ok(value)
    }

    /// A script that throws is tried again: what it reads may not exist yet.
    pub async fn wait_for_truth(&self, js: &str, step: &Step<'_>) -> Result<(), Failure> {
        let goal = format!("for `{}` to be true", kit_util::text::clip(js, 200));
        let waited = step.retry(goal, |_| async move {
            let outcome = run(&self.steady_world(None, step).await?.session, js, AS_TRUTH, step).await?;
            self.ensure_no_error_page()?;
            match outcome {
                Outcome::Value(Value::Bool(true)) => Ok(()),
                Outcome::Value(_) => Err(Obstacle::Unmet("it stayed false".into()).into()),
                Outcome::Overran => Err(Obstacle::Unmet("it did not finish".into()).into()),
                Outcome::Threw(error) => Err(Obstacle::Threw(error).into()),
                Outcome::Unparsable(error) => Err(threw(&error).into()),
            }
        });
        waited.await
    }
}
