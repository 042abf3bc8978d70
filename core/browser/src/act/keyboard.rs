use super::{
    deliver::{BYSTANDER_PATIENCE, Input},
    find::accept,
    keys::Chord,
};
use crate::{
    cdp::commands::InsertText,
    failure::{Class, Failure},
    locate::Target,
    page::Window,
    script::{Call, FieldKind, Gesture, Intent, Look, World},
    step::{Attempt, Obstacle, Step},
};
use futures::future::join_all;
use tokio::time::timeout;

/// Where a text or a key went.
pub struct Field {
    pub is_password: bool,
    pub origin: String,
}

/// Is given the origin of the field's document, and may refuse before anything is typed.
type Permit<'a> = &'a (dyn Fn(&str) -> Result<(), Failure> + Sync);

impl Field {
    fn of(look: &Look) -> Option<Self> {
        let Look::Field { kind, origin } = look else { return None };
        Some(Self { is_password: *kind == FieldKind::Password, origin: origin.clone() })
    }
}

impl Input {
    pub(super) fn press(&mut self, chord: &Chord) {
        self.send(chord.presses().chain(chord.releases()));
    }
}

impl Window {
    /// Without a target, the keys go to whatever has the focus.
    pub async fn press(
        &self,
        chord: &Chord,
        target: Option<&Target>,
        permit: Permit<'_>,
        step: &Step<'_>,
    ) -> Result<Field, Failure> {
        self.press_and_settle(chord, target.map(|it| (it, Intent::Press)), permit, true, step).await
    }

    /// One key for each character. The first goes to the target, and the rest follow the focus.
    pub async fn type_text(
        &self,
        text: &str,
        mut target: Option<&Target>,
        permit: Permit<'_>,
        step: &Step<'_>,
    ) -> Result<Vec<Field>, Failure> {
        let mut fields = Vec::new();
        let text = text.replace("\r\n", "\n");
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            if step.is_overdue() {
                return Err(step.gave_up(Class::Timeout, "to type", format!("only {} keys went in", fields.len())));
            }
            let (chord, is_last) = (Chord::typing(character), characters.peek().is_none());
            let target = target.take().map(|it| (it, Intent::Focus));
            fields.push(self.press_and_settle(&chord, target, permit, is_last, step).await?);
        }
        Ok(fields)
    }

    async fn press_and_settle(
        &self,
        chord: &Chord,
        target: Option<(&Target, Intent<'_>)>,
        permit: Permit<'_>,
        always_frame: bool,
        step: &Step<'_>,
    ) -> Result<Field, Failure> {
        self.begin_action(step);
        let key = chord.label();
        let goal =
            target.map_or_else(|| format!("to press {key}"), |(target, _)| format!("to press {key} on {target}"));
        let delivered = step.retry(goal, |_| async move {
            let Some((target, intent)) = target else { return self.press_on_focused(chord, permit, step).await };
            let found = self.find(target, intent, step).await?;
            let field = Field::of(&found.look).ok_or(Obstacle::Replaced)?;
            permit(&field.origin)?;
            self.deliver(&found, Gesture::Keys, |input| input.press(chord)).await?;
            Ok((field, found.world))
        });
        let (field, world) = delivered.await?;
        self.settle(&world, always_frame, step).await?;
        Ok(field)
    }

    async fn press_on_focused(&self, chord: &Chord, permit: Permit<'_>, step: &Step<'_>) -> Attempt<(Field, World)> {
        let main = self.steady_world(None, step).await?;
        let in_frames: Vec<_> = self.with_tab(|tab| {
            let frames = tab.worlds().filter(|world| world.id != main.id);
            frames.map(|world| timeout(BYSTANDER_PATIENCE, world.ask(&Call::Focused))).collect()
        })?;
        let field = match Field::of(&main.ask(&Call::Focused).await?) {
            Some(field) => Some(field),
            None => join_all(in_frames).await.iter().flatten().flatten().find_map(Field::of),
        };
        // A frame that does not answer has no origin that a secret could be meant for.
        let field = field.unwrap_or(Field { is_password: false, origin: "null".into() });
        permit(&field.origin)?;
        let mut input = Input::new(main.session.clone());
        input.press(chord);
        input.handled().await?;
        Ok((field, main))
    }

    pub async fn fill(
        &self,
        target: &Target,
        text: &str,
        permit: Permit<'_>,
        step: &Step<'_>,
    ) -> Result<Field, Failure> {
        self.begin_action(step);
        let delivered = step.retry(format!("to fill {target}"), |_| async move {
            let found = self.find(target, Intent::Fill, step).await?;
            let Look::Field { kind, origin } = &found.look else { return Err(Obstacle::Replaced.into()) };
            permit(origin)?;
            let text = if *kind == FieldKind::Number { text.trim() } else { text };
            match kind {
                FieldKind::Picked => drop(accept(found.world.ask(&Call::SetPicked { value: text }).await?, target, 0)?),
                FieldKind::Editor | FieldKind::CodeEditor => self.fill_editor(&found, target, text, step).await?,
                _ if text.is_empty() => {
                    self.deliver(&found, Gesture::Keys, |it| it.press(&Chord::of_keys(&["Delete"]))).await?
                }
                FieldKind::Number if !text.parse().is_ok_and(f64::is_finite) => {
                    return Err(Class::InvalidCommand
                        .because(format!("Cannot use {target}: it takes only numbers"))
                        .into());
                }
                _ => {
                    self.deliver(&found, Gesture::Keys, |input| input.send([InsertText { text: text.into() }])).await?
                }
            }
            Ok((Field { is_password: *kind == FieldKind::Password, origin: origin.clone() }, found.world))
        });
        let (filled, world) = delivered.await?;
        self.settle(&world, text.is_empty(), step).await?;
        Ok(filled)
    }
}
