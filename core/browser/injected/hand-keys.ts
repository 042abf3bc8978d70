// Which keys are steps of their own. The rest edit a field, or are meant for the browser.

const UNNAMED = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified|Compose)$/;
const FOR_BROWSER =
  /^(F5|F6|F11|F12|(Control|Meta)\+(Shift\+)?([lrtwnqv0-9=+[\]-]|F5|Tab|PageUp|PageDown)|(Control|Meta)\+Shift\+[cij]|Alt\+(ArrowLeft|ArrowRight|Tab|F4|d))$/i;
const EDITS = /^((Control|Meta|Alt|Shift)\+)*([acxyz]|Arrow(Left|Right)|Home|End|Backspace|Delete|Insert)$/i;

export function isCharacter(event: KeyboardEvent): boolean {
  const isChord = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  return [...event.key].length === 1 && !isChord;
}

export function modifiersOf(event: MouseEvent | KeyboardEvent): string[] {
  return ["Control", "Meta", "Alt", "Shift"].filter((name) => event.getModifierState(name));
}

/** As `press` takes it. Nothing, for a key that no page is meant to get. */
export function chordOf(event: KeyboardEvent): string | undefined {
  const modifiers = isCharacter(event) && !event.altKey ? [] : modifiersOf(event);
  const chord = [...modifiers, event.key === " " ? "Space" : event.key].join("+");
  return event.isComposing || UNNAMED.test(event.key) || FOR_BROWSER.test(chord) ? undefined : chord;
}

/** Whether the field's new text says all that the key did. */
export function onlyEdits(chord: string, field: HTMLInputElement): boolean {
  // In an empty field it may take back a tag.
  if (chord === "Backspace") return !!field.value;
  const takesArrows = !field.matches("input") || !/^(text|search|email|url|tel)$/.test(field.type);
  return EDITS.test(chord) || (takesArrows && /(Arrow|Page)(Up|Down)$/.test(chord));
}
