//! Sums of cost, as they grow.

use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};

/// A running sum. One unknown part makes it unknown, since a sum that is too low would pass for right.
#[derive(Clone)]
pub struct Meter(Arc<Mutex<Option<f64>>>);

impl Meter {
    pub fn new(start: Option<f64>) -> Self {
        Self(Mutex::new(start).into())
    }

    pub fn add(&self, cost: Option<f64>) {
        let mut sum = self.0.lock();
        *sum = sum.zip(cost).map(|(sum, cost)| sum + cost);
    }

    pub fn total(&self) -> Option<f64> {
        *self.0.lock()
    }
}

/// The meters of the invocations that are under way, for their children to add to.
#[derive(Default)]
pub struct Meters(Mutex<HashMap<String, Meter>>);

/// Keeps an invocation's meter open. When it ends, however that is, its parent is charged.
pub struct Account<'a> {
    meters: &'a Meters,
    id: String,
    parent_id: Option<&'a str>,
}

impl Meters {
    pub fn open<'a>(&'a self, id: &str, parent_id: Option<&'a str>, meter: &Meter) -> Account<'a> {
        self.0.lock().insert(id.into(), meter.clone());
        Account { meters: self, id: id.into(), parent_id }
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        let mut meters = self.meters.0.lock();
        if let Some((own, parent)) = meters.remove(&self.id).zip(self.parent_id.and_then(|id| meters.get(id))) {
            parent.add(own.total());
        }
    }
}
