// Generated from the Rust types by `npm run types`.

export type By = "testid" | "role" | "label" | "placeholder" | "text" | "css";

export type Call = { "call": "look", path: Array<Part>, intent: Intent, } | { "call": "survey", scope: Array<Part>, routes: Array<Locator>, is_acted_on: boolean, } | { "call": "adopt", path: Array<Part>, index: number, intent: Intent, } | { "call": "pass_through", point: Point, } | { "call": "set_picked", value: string, } | { "call": "confirm_toggle", path: Array<Part>, checked: boolean, } | { "call": "shield", gesture: Gesture, } | { "call": "lower" } | { "call": "focused" } | { "call": "settle", always_frame: boolean, next: Array<Part> | null, };

export type Candidate = { identity: Identity, 
/**
 * Every text that could be its context.
 */
contexts: Array<string>, is_visible: boolean, is_control: boolean, is_editable: boolean, };

/**
 * An option of a `<select>`. A bare string is its value or else its label.
 */
export type Choice = string | { value: string, } | { label: string, } | { index: number, };

export type FieldKind = "text" | "password" | "number" | "picked";

export type Gesture = "hover" | "click" | "keys";

/**
 * What an element is, and where it belongs.
 */
export type Identity = { role: string, name: string, tag: string, 
/**
 * The text of the row, list item or card around it.
 */
context?: string, 
/**
 * The heading or named group that it is under.
 */
section?: string, text?: string, 
/**
 * A form field's `name` attribute.
 */
field_name?: string, placeholder?: string, };

/**
 * What to make ready, or do, once the element is found.
 */
export type Intent = { "to": "find" } | { "to": "point", gesture: Gesture, attempt: number, } | { "to": "toggle", checked: boolean, attempt: number, } | { "to": "focus" } | { "to": "fill" } | { "to": "select", choices: Array<Choice>, } | { "to": "upload", count: number, } | { "to": "outline" } | { "to": "identify", is_acted_on: boolean, };

/**
 * Where the first event of an input arrived.
 */
export type Landing = { "landed": "on_target" } | { "landed": "elsewhere", on: string, };

export type Locator = { by: By, value: string, options?: LocatorOptions, index?: number, };

export type LocatorOptions = { name?: string, exact?: boolean, checked?: boolean, disabled?: boolean, expanded?: boolean, level?: number, pressed?: boolean, selected?: boolean, };

export type Look = { "outcome": "frame", used: number, visible: boolean, } | { "outcome": "missing", part: number, } | { "outcome": "ambiguous", part: number, count: number, first: Array<string>, } | { "outcome": "no_option", wanted: string, present: Array<string>, } | { "outcome": "blocked", reason: string, } | { "outcome": "unfit", reason: string, } | { "outcome": "invalid", reason: string, } | { "outcome": "moving", element: string, } | { "outcome": "replaced" } | { "outcome": "closing" } | { "outcome": "found", element: string, visible: boolean, } | { "outcome": "field", kind: FieldKind, origin: string, } | { "outcome": "outline", nodes: Array<OutlineNode>, } | { "outcome": "ready", point?: Point, } | { "outcome": "identified", target: Identity, fallbacks: Array<Locator>, } | { "outcome": "surveyed", candidates: Array<Candidate>, 
/**
 * For each route, positions among the candidates.
 */
matches: Array<Array<number>>, } | { "outcome": "done" };

export type OutlineNode = { "kind": "text", depth: number, text: string, } | { "kind": "frame", depth: number, index: number, } | { "kind": "element", depth: number, role: string, name: string, states: Array<string>, properties: Array<[string, string]>, };

/**
 * One link of a search: a role's name or a locator.
 */
export type Part = string | Locator;

export type Point = { x: number, y: number, };
