// Scraps of HTML that report to `site.seen` when they are used.

/** A button named "Go" that reports `go`. */
export const go = (attributes = "") => `<button ${attributes} onclick="saw('go')">Go</button>`;

/** A button that reports its own name. */
export const named = (name, attributes = "") => `<button ${attributes} onclick="saw('${name}')">${name}</button>`;

/** A button named "Go" that must never be the one clicked. */
export const DECOY = `<button onclick="saw('decoy')">Go</button>`;

/** A labelled input that reports `name=value` on each input event. */
export const field = (name, attributes = "") =>
  `<label>${name} <input ${attributes} oninput="saw('${name}='+this.value)"></label>`;

/** A transparent layer over the whole viewport. */
export const veil = (attributes = "") =>
  `<div id=veil ${attributes} style="position:fixed;inset:0" onclick="saw('veil')"></div>`;

export const gap = (pixels) => `<div style="height:${pixels}px"></div>`;

export const later = (milliseconds, code) => `<script>setTimeout(() => { ${code} }, ${milliseconds})</script>`;
