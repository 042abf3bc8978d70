class Markup {
  constructor(source) {
    this.source = source;
  }

  toString() {
    return this.source;
  }
}

/** A template tag that escapes every value but other `html` templates. Arrays are joined; `false` is left out. */
export function html(strings, ...values) {
  return new Markup(String.raw({ raw: strings }, ...values.map(render)));
}

function render(value) {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(render).join("");
  if (value === false || value === undefined || value === null) return "";
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
