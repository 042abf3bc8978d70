//! Controls that are set directly, as their pickers are native windows.

use crate::{
    failure::Failure,
    locate::Target,
    page::Window,
    script::{Choice, Intent},
    step::Step,
};

impl Window {
    pub async fn select(&self, target: &Target, choices: &[Choice], step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to select in {target}");
        let found = step.retry(goal, |_| self.find(target, Intent::Select { choices }, step)).await?;
        self.settle(&found.world, true, step).await
    }
}
