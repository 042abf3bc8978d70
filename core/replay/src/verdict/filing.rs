//! Puts observations into a file's actions and evidence.

use super::{evidence::TestEvidence, observe::Observation, varying::Varying};
use crate::secrets::{Masking, Variables};
use kit_testfile::{Records, SavedAction, fingerprint, in_arms};
use kit_util::json;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

pub struct Filing<'a> {
    records: BTreeMap<u64, Value>,
    /// None where secrets stay in the file.
    masking: Option<&'a Masking>,
    variables: &'a Variables,
    pub changed_count: usize,
}

impl<'a> Filing<'a> {
    pub fn new(records: Vec<Value>, masking: Option<&'a Masking>, variables: &'a Variables) -> Self {
        let records = records.into_iter().filter_map(|record| Some((record["id"].as_u64()?, record))).collect();
        Self { records, masking, variables, changed_count: 0 }
    }

    /// Gives the written action, or the steps in its arms, new evidence where the old no longer fits.
    pub fn file(&mut self, action: &mut Value, mut observation: Observation) {
        for (index, inner) in observation.nested {
            in_arms(action, index).into_iter().for_each(|action| self.file(action, inner.clone()));
        }
        let Some(fields) = action.as_object_mut().filter(|_| observation.is_outdated) else { return };
        let varying = Varying::at(observation.began, self.variables);
        if let Some((locator, args)) = observation.healed_to.zip(fields.get_mut("args")) {
            args["locator"] = json!(locator);
            varying.generalise_argument("locator", &mut args["locator"], true);
        }
        fields.retain(|key, _| key != "fallbacks" && key != "target");
        // A step may have been copied with its id, so a record is never changed in place.
        let id = self.records.last_key_value().map_or(0, |(id, _)| *id) + 1;
        let old = fields.insert("evidence".into(), id.into()).and_then(|id| self.records.get(&id.as_u64()?));

        let evidence = &mut observation.evidence;
        for identity in evidence.identity.iter_mut().chain(&mut evidence.to).filter(|it| it.text == it.name) {
            identity.text.clear();
        }
        self.masking.inspect(|masking| masking.hide_all(evidence));
        let written: SavedAction = json::decode(&*action).unwrap_or_default();
        varying.generalise_evidence(evidence, &written.args);
        let mut record = Map::from_iter([("id".into(), json!(id)), ("for".into(), json!(fingerprint(&written)))]);
        record.extend(json!(evidence).as_object().cloned().unwrap_or_default());
        // A replay outruns a person, so it knows less than the recording did of what had finished.
        record.extend(old.and_then(|old| old.get("ready")).map(|ready| ("ready".into(), ready.clone())));
        self.records.insert(id, record.into());
        self.changed_count += 1;
    }

    pub fn file_for_test(&mut self, mut evidence: TestEvidence) {
        if !evidence.background.is_empty() {
            self.masking.inspect(|masking| masking.hide_all(&mut evidence));
            let id = Records::OF_TEST;
            self.records.entry(id.into()).or_insert(json!({ "id": id, "background": evidence.background }));
        }
    }

    /// The records that `actions` refer to, in their order.
    pub fn into_records(mut self, actions: &Value) -> Vec<Value> {
        let mut ids = vec![Records::OF_TEST.into()];
        ids_in(actions, &mut ids);
        ids.iter().filter_map(|id| self.records.remove(id)).collect()
    }
}

fn ids_in(written: &Value, ids: &mut Vec<u64>) {
    match written {
        Value::Array(items) => items.iter().for_each(|item| ids_in(item, ids)),
        Value::Object(fields) => {
            ids.extend(fields.get("evidence").and_then(Value::as_u64));
            fields.values().for_each(|field| ids_in(field, ids));
        }
        _ => {}
    }
}
