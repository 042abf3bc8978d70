use super::{deliver::Input, find::accept};
use crate::{
    Chord, Class, Failure, Step, Target, Window,
    retry::Obstacle,
    world::{Call, FieldKind, Gesture, Intent, Look},
};
use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;

/// The field that a text went into.
pub struct Filled {
    pub is_password: bool,
    pub origin: String,
}

impl Input {
    fn press(&mut self, chord: &Chord) {
        self.send(chord.presses().chain(chord.releases()));
    }
}

impl Window {
    /// Without a target, the keys go to whatever has the focus.
    pub async fn press(&self, chord: &Chord, target: Option<&Target>, step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = target.map_or_else(|| format!("to press {chord}"), |target| format!("to press {chord} on {target}"));
        let delivered = step.retry(goal, |_| async move {
            let Some(target) = target else {
                let world = self.steady_world(None, step).await?;
                self.with_tab(|tab| tab.worlds().for_each(|world| drop(world.ask(&Call::Lower))))?;
                world.ask(&Call::Lower).await?;
                let mut input = Input::new(world.session.clone());
                input.press(chord);
                input.handled().await?;
                return Ok(world);
            };
            let found = self.find(target, Intent::Focus, step).await?;
            self.deliver(&found, Gesture::Keys, |input| input.press(chord)).await?;
            Ok(found.world)
        });
        self.settle(&delivered.await?, true, step).await
    }

    /// `permit` is given the origin of the field's document, and may refuse before anything is typed.
    pub async fn fill(
        &self,
        target: &Target,
        text: &str,
        permit: &(dyn Fn(&str) -> Result<(), Failure> + Sync),
        step: &Step<'_>,
    ) -> Result<Filled, Failure> {
        self.begin_action(step);
        let delivered = step.retry(format!("to fill {target}"), |_| async move {
            let found = self.find(target, Intent::Fill, step).await?;
            let Look::Field { kind, origin } = &found.look else { return Err(Obstacle::Replaced.into()) };
            permit(origin)?;
            let text = if *kind == FieldKind::Number { text.trim() } else { text };
            match kind {
                FieldKind::Picked => drop(accept(found.world.ask(&Call::SetPicked { value: text }).await?, target, 0)?),
                _ if text.is_empty() => self.deliver(&found, Gesture::Keys, |it| it.press(&Chord::delete())).await?,
                FieldKind::Number if !text.parse().is_ok_and(f64::is_finite) => {
                    return Err(Class::InvalidCommand
                        .because(format!("Cannot use {target}: it takes only numbers"))
                        .into());
                }
                _ => self.deliver(&found, Gesture::Keys, |input| input.send([InsertTextParams::new(text)])).await?,
            }
            Ok((Filled { is_password: *kind == FieldKind::Password, origin: origin.clone() }, found.world))
        });
        let (filled, world) = delivered.await?;
        self.settle(&world, text.is_empty(), step).await?;
        Ok(filled)
    }
}
