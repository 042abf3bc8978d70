//! The toolbar of a recording by hand. Its window shares no process, storage or opener with the page's.

use crate::{
    cdp::commands::{BringToFront, ClearEmulatedDevice, GetWindow, SetWindowBounds},
    page::Window,
    script::{TOOLBAR_FUNCTION, ToolbarCommand, ToolbarView},
};
use kit_util::json;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::{
    sync::{mpsc, watch},
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;

/// Chrome makes no narrower window.
const WIDTH: u32 = 500;
/// Of the tabs and the address bar.
const HEIGHT_OF_BARS: u32 = 90;

pub struct Toolbar {
    view: watch::Sender<ToolbarView>,
    commands: mpsc::UnboundedReceiver<ToolbarCommand>,
    _task: AbortOnDropHandle<()>,
}

impl Toolbar {
    /// Takes over a blank window, and puts it beside the page's.
    pub async fn open(window: Window, page: &Window) -> Self {
        window.confine(Some(Vec::new())).await;
        let _ = window.with_tab(|tab| tab.session.post(ClearEmulatedDevice {}));
        let (width, height) = page.read(|state| state.emulation.viewport());
        window.place(width, WIDTH, height + HEIGHT_OF_BARS).await;
        page.place(0, width, height + HEIGHT_OF_BARS).await;
        let _ = page.with_tab(|tab| tab.session.post(BringToFront {}));
        let (view, (sender, commands)) = (watch::Sender::default(), mpsc::unbounded_channel());
        let task = tokio::spawn(serve(window, view.subscribe(), sender));
        Self { view, commands, _task: AbortOnDropHandle::new(task) }
    }

    pub fn show(&self, view: ToolbarView) {
        if *self.view.borrow() != view {
            self.view.send_replace(view);
        }
    }

    /// None once its window is closed.
    pub async fn command(&mut self) -> Option<ToolbarCommand> {
        self.commands.recv().await
    }
}

async fn serve(
    window: Window,
    mut view: watch::Receiver<ToolbarView>,
    commands: mpsc::UnboundedSender<ToolbarCommand>,
) {
    // A reload gives a new document, which is drawn anew.
    while let Ok(world) = window.with_tab(|tab| tab.main_frame().world.clone()) {
        if let Some(world) = world.filter(|_| !commands.is_closed()) {
            let _ = world.call(TOOLBAR_FUNCTION, Value::Null).await;
            let draw = async {
                view.mark_changed();
                while view.changed().await.is_ok() {
                    let shown = json!(*view.borrow_and_update());
                    let _ = world.call("view => recording.show(view)", shown).await;
                }
            };
            let listen = async {
                while let Ok(command) = world.call("() => recording.next()", Value::Null).await {
                    let _ = json::parse(&command).map(|command| commands.send(command));
                }
            };
            tokio::select! {
                () = draw => return,
                () = listen => {}
            }
        }
        sleep(Duration::from_millis(50)).await;
    }
}

impl Window {
    /// A window manager may know better.
    async fn place(&self, left: u32, width: u32, height: u32) {
        if let Ok(found) = self.root.send(GetWindow { target_id: self.tab_id() }).await {
            let bounds = json!({ "left": left, "top": 0, "width": width, "height": height });
            let _ = self.root.send(SetWindowBounds { window_id: found.window_id, bounds }).await;
        }
    }
}
