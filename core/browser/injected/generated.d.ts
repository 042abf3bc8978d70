// Generated from the Rust types by `npm run types`.

export type By = "testid" | "role" | "label" | "placeholder" | "text" | "css";

export type Call = { "call": "look", path: Array<Part>, intent: Intent, } | { "call": "survey" } & Survey | { "call": "adopt", index: number, intent: Intent, } | { "call": "route", index: number, scope: Array<Part>, } | { "call": "landmarks", among: Array<string> | null, } | { "call": "title" } | { "call": "compare", expected: string, found: string, illustrates: boolean, } | { "call": "follow_wheel", awaits_redraw: boolean, } | { "call": "timers" } | { "call": "sights", first_ref: number, } | { "call": "route_to_ref", ref: number, 
/**
 * For an element whose text is meant to differ in the next run.
 */
ignores_text: boolean, } | { "call": "holdings" } | { "call": "pass_through", point: Point, } | { "call": "set_picked", value: string, } | { "call": "paste", text: string, } | { "call": "guard_editor" } | { "call": "confirm_text", text: string, } | { "call": "confirm_toggle", path: Array<Part>, checked: boolean, } | { "call": "shield", gesture: Gesture, } | { "call": "lower" } | { "call": "focused" } | { "call": "settle", always_frame: boolean, next: Array<Part> | null, };

/**
 * An element of the page as it is now.
 */
export type Candidate = { identity: Identity, 
/**
 * The texts of its row, or else those around it.
 */
row: Array<string>, 
/**
 * Those of all that is around it and holds no twin, if that is more. It may take in a neighbouring row.
 */
wider_row: Array<string>, 
/**
 * The texts of the rows beside its own, if it is in one and they were asked for.
 */
other_rows: Array<Array<string>> | null, 
/**
 * What stands before and after the locator's text, at each place where that is found.
 */
excerpts: Array<[string, string]>, 
/**
 * The candidates that it lies inside.
 */
holders: Array<number>, 
/**
 * Whether the step's locator matches it.
 */
is_match: boolean, is_shown: boolean, 
/**
 * Drawn, but hidden from assistive technology.
 */
is_behind_dialog: boolean, 
/**
 * Whether the step could be done to it.
 */
is_fit: boolean, is_control: boolean, };

/**
 * An option of a `<select>`. A bare string is its value or else its label.
 */
export type Choice = string | { value: string, } | { label: string, } | { index: number, };

export type Comparison = { expected_size: [number, number], found_size: [number, number], changed_count: number, 
/**
 * A PNG in base64, if one was asked for.
 */
illustration: string, };

export type Deed = { "did": "hover" } | { "did": "click", button: string, modifiers: Array<string>, position: Point | null, only_focuses: boolean, } | { "did": "drag", to: Subject, position: Point, to_position: Point, } | { "did": "toggle", checked: boolean, } | { "did": "fill", value: string, } | { "did": "type", text: string, } | { "did": "press", key: string, only_focuses: boolean, } | { "did": "select", labels: Array<string>, } | { "did": "upload", count: number, } | { "did": "pick", locator: Locator, facts: Facts, };

/**
 * When a drag's destination is looked at.
 */
export type DropStage = "survey" | "follow" | "reach";

/**
 * What a picked element shows, as `expect` takes it.
 */
export type Facts = { text?: string, value?: string, checked?: boolean, };

export type FieldKind = "text" | "password" | "number" | "picked" | "editor" | "code_editor";

export type Gesture = "hover" | "click" | "drag" | "release" | "keys";

/**
 * The texts in which a page may hold a secret.
 */
export type Holdings = { 
/**
 * In its fields.
 */
typed: string, 
/**
 * On the screen.
 */
shown: string, 
/**
 * In its address, markup, cookies and storage.
 */
stored: string, };

/**
 * What tells an element from the others. A property that it lacks is empty, and is not written.
 */
export type Identity = { role?: string, name?: string, tag?: string, type?: string, 
/**
 * Its own text, where that is not its name.
 */
text?: string, label?: string, title?: string, placeholder?: string, id?: string, 
/**
 * A form field's `name` attribute.
 */
field_name?: string, test_id?: string, classes?: Array<string>, 
/**
 * Of a link, or of the form that a button sends.
 */
destination?: string, 
/**
 * The nearest text before it, and the nearest after.
 */
beside?: Array<string>, 
/**
 * The heading or named group that it is under.
 */
section?: string, 
/**
 * The ids, landmarks and classes of what holds it, from the inside out.
 */
within?: Array<string>, 
/**
 * Its left, top, width and height on the page.
 */
place?: Array<number>, language?: string, 
/**
 * How many others had its tag, role and name.
 */
twins?: number, 
/**
 * The texts that set its row or card apart. `#` stands for a number that may move.
 */
key?: Array<string>, 
/**
 * Whether the key lay outside the nearest row, as a card's title does for a button in one of its lines.
 */
has_far_key?: boolean, 
/**
 * Whether a look-alike had the key too, as when two lists show one record.
 */
has_shared_key?: boolean, 
/**
 * The properties that another element had too, and that so prove nothing.
 */
shared?: Array<Mark>, 
/**
 * The score, in percent, of the element that was most like it and is not in `unlike`.
 */
rival?: number, 
/**
 * The captions of those that were most like it. An element that has one of them now is one of those.
 */
unlike?: Array<string>, 
/**
 * Whether the locator's text matched as whole words.
 */
whole_words?: boolean, 
/**
 * Whether that text stood under a negation.
 */
negated?: boolean, 
/**
 * All of its row's text. Files of 0.1.0 have this in place of `key`.
 */
context?: string, };

/**
 * What an assertion may ask of an element.
 */
export type Inspection = { element: string, is_shown: boolean, is_password: boolean, text: string, 
/**
 * None for what is not a field.
 */
value: string | null, 
/**
 * As `aria-checked` has it. None for what cannot be checked.
 */
checked: string | null, is_enabled: boolean, attribute: string | null, };

/**
 * What to make ready, or do, once the element is found.
 */
export type Intent = { "to": "find" } | { "to": "point", gesture: Gesture, position: Point | null, attempt: number, } | { "to": "drop", position: Point | null, stage: DropStage, attempt: number, } | { "to": "toggle", checked: boolean, attempt: number, } | { "to": "focus" } | { "to": "press" } | { "to": "fill" } | { "to": "select", choices: Array<Choice>, } | { "to": "upload", count: number, attempt: number, } | { "to": "inspect", attribute: string | null, } | { "to": "count" } | { "to": "wheel", is_sideways: boolean, } | { "to": "outline" };

/**
 * Where the first event of an input arrived.
 */
export type Landing = { "landed": "on_target" } | { "landed": "elsewhere", on: string, };

export type Locator = { by: By, value: string, options?: LocatorOptions, index?: number, };

export type LocatorOptions = { name?: string, exact?: boolean, checked?: boolean, disabled?: boolean, expanded?: boolean, level?: number, pressed?: boolean, selected?: boolean, };

export type Look = { "outcome": "frame", used: number, visible: boolean, } | { "outcome": "missing", part: number, } | { "outcome": "ambiguous", part: number, count: number, first: Array<string>, is_any_shown: boolean, } | { "outcome": "no_option", wanted: string, present: Array<string>, } | { "outcome": "blocked", reason: string, } | { "outcome": "unfit", reason: string, } | { "outcome": "invalid", reason: string, } | { "outcome": "moving", element: string, } | { "outcome": "replaced" } | { "outcome": "closing" } | { "outcome": "found", element: string, visible: boolean, } | { "outcome": "field", kind: FieldKind, origin: string, } | { "outcome": "outline", nodes: Array<OutlineNode>, } | { "outcome": "ready", point?: Point, } | { "outcome": "half_toggled" } | { "outcome": "surveyed", candidates: Array<Candidate>, match_count: number, } | { "outcome": "route", locator: Locator, } | { "outcome": "texts", texts: Array<string>, } | { "outcome": "inspected" } & Inspection | { "outcome": "counted", count: number, } | { "outcome": "compared" } & Comparison | { "outcome": "aimed", point: Point, extent: number, } | { "outcome": "scrolled", has_moved: boolean, } | { "outcome": "timers" } & Timers | { "outcome": "sights", nodes: Array<Sight>, unused_ref: number, } | { "outcome": "holdings" } & Holdings | { "outcome": "done" };

/**
 * A property that, if no other element has it, says which element this is.
 */
export type Mark = "test_id" | "id" | "field_name" | "destination" | "classes";

export type OutlineNode = { "kind": "text", depth: number, text: string, } | { "kind": "frame", depth: number, index: number, } | { "kind": "element", depth: number, role: string, name: string, states: Array<string>, properties: Array<[string, string]>, };

/**
 * One link of a search: a role's name or a locator.
 */
export type Part = string | Locator;

export type Point = { x: number, y: number, };

/**
 * What the element is wanted for.
 */
export type Purpose = "point" | "type" | "choose" | "toggle" | "upload" | "wait";

export type Report = { "report": "deed", deed: Deed, scene: Scene, 
/**
 * Whether the last one has turned out to be only the start of this, as a click is of a drag.
 */
replaces_last: boolean, } | { "report": "released" } | { "report": "double_click" } | { "report": "dropped_files" } | { "report": "entered" } | { "report": "traversed" };

/**
 * The page just before it handled the input.
 */
export type Scene = { 
/**
 * The same for as long as the element lives.
 */
element: string, 
/**
 * None for keys that follow the focus.
 */
subject: Subject | null, is_password: boolean, origin: string, timers: Timers, 
/**
 * None in a frame.
 */
texts: Array<ShownText> | null, };

export type ShownText = { text: string, is_notice: boolean, is_heading: boolean, };

/**
 * An element, or a run of text with the role `text`.
 */
export type Sight = { depth: number, role: string, name: string, value?: string, 
/**
 * What a control with no name seems to be.
 */
hint?: string, states?: Array<string>, is_control?: boolean, ref?: number | null, 
/**
 * Of an `iframe`: its place among the held elements.
 */
frame?: number | null, };

export type Subject = { locator: Locator, purpose: Purpose, 
/**
 * The element, and then those like it.
 */
candidates: Array<Candidate>, };

/**
 * Asks for what a path matches, described.
 */
export type Survey = { path: Array<Part>, purpose: Purpose, 
/**
 * Adds the other elements that could be this one.
 */
like: Identity | null, describes_rows: boolean, };

/**
 * The short timers that input has started.
 */
export type Timers = { 
/**
 * The longest delay among those that have fired since the last time of asking.
 */
longest_fired: number, 
/**
 * The delay of each other one, and the time that it has left.
 */
pending: Array<[number, number]>, };

export type ToolbarCommand = { "command": "undo" } | { "command": "pick" } | { "command": "suggest" } | { "command": "accept", index: number, } | { "command": "finish" };

export type ToolbarView = { steps: Array<string>, suggestions: Array<string>, message: string, is_picking: boolean, is_busy: boolean, };
