//! One file for each kind of step: its arguments, what it does, and how it reads in words.
//!
//! To add a step, write its file and name it in the list below. Its parsing, its tool and its TypeScript type follow.

mod baseline;
mod catalog;
mod definition;

pub use catalog::{Catalog, Reading, Tool, target_of};
pub use definition::{Action, AgentRules, Exposure, Host, Outcome, Performed, Role, Turn};

macro_rules! primitives {
    ($($file:ident::$name:ident,)*) => {
        $(mod $file;)*
        pub const CATALOG: Catalog = Catalog(&[$(catalog::Entry::of::<$file::$name>()),*]);
    };
}

primitives! {
    click::Click,
    fill::Fill,
    r#type::Type,
    press::Press,
    select::Select,
    check_box::CheckBox,
    hover::Hover,
    drag::Drag,
    upload::Upload,
    wait_until::WaitUntil,
    expect::Expect,
    evaluate::Evaluate,
    navigate::Navigate,
    tab::Tab,
    scroll::Scroll,
    mock::Mock,
    store::Store,
    request::Request,
    r#use::Use,
    branch::Branch,
    check::Check,
    see::See,
    extract::Extract,
    snapshot::Snapshot,
    url::Url,
    page_errors::PageErrors,
    screenshot::Screenshot,
}
