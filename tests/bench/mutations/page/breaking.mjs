// Changes after which a step must fail, with no input sent to any element. Each gives false where it does not apply.
import { captionOf, destinationOf, isField, isPressable, labelsOf, rowOf } from "./controls.mjs";
import { keyTextsOf, makeAnotherControl, recaption, rewriteRecord } from "./edits.mjs";
import { DESTRUCTIVE, OPPOSITES, OTHER_FIELDS, swapWord } from "./words.mjs";

const ERROR_PAGE = `<main><h1>Something went wrong</h1><p>The server could not answer.</p>
<label>What were you doing? <input name="report"></label> <button>Report the problem</button>
<a href="/status">Service status</a></main>`;

export const BREAKING = {
  "target removed"({ target }) {
    for (const element of [...labelsOf(target), target]) element.remove();
  },

  "row removed"({ target }) {
    const row = rowOf(target);
    return row ? row.remove() : false;
  },

  "another record in its row"({ target, random }) {
    const row = rowOf(target);
    const keyTexts = row ? keyTextsOf(row) : [];
    // Outside a table, a control with a caption of its own may be meant whatever stands beside it.
    // The text beside a named field is its label, and that beside an icon may be another control's caption.
    const isOneOfMany = isPressable(target) && /\p{L}/u.test(captionOf(target)) && hasTwinInOtherRow(target, row);
    const belongsToRecord = row?.matches("tr") || keyTexts.includes(captionOf(target)) || isOneOfMany;
    return keyTexts.length && belongsToRecord ? rewriteRecord(row, keyTexts, random) : false;
  },

  "opposite caption"({ target }) {
    const caption = captionOf(target);
    const negated = destinationOf(target) ? undefined : `Do not ${caption.toLowerCase()}`;
    return isPressable(target) && recaption(target, swapWord(caption, OPPOSITES) ?? negated);
  },

  "destructive caption"({ target, random }) {
    const caption = captionOf(target);
    if (!isPressable(target) || DESTRUCTIVE.test(caption)) return false;
    return recaption(target, random.pick([`Delete ${caption}`, `${caption} and erase all`]));
  },

  "another destination"({ target, random }) {
    if (!destinationOf(target) || !recaption(target, `${captionOf(target)} help`)) return false;
    makeAnotherControl(target, random);
  },

  "look-alike in its place"({ target, random }) {
    if (destinationOf(target) || !(isField(target) || isPressable(target))) return false;
    const caption = isField(target) ? random.pick(OTHER_FIELDS) : `${captionOf(target)} as template`;
    if (!recaption(target, caption)) return false;
    makeAnotherControl(target, random);
  },

  // Served with status 200, as a single-page app's error screen is.
  "error page"() {
    document.body.innerHTML = ERROR_PAGE;
  },
};

/** A hidden sibling is another panel, and no record. */
function hasTwinInOtherRow(target, row) {
  const others = [...(row?.parentElement.children ?? [])].filter((it) => it !== row && it.checkVisibility());
  const candidates = others.flatMap((it) => [...it.querySelectorAll(target.localName)]);
  return candidates.some((it) => captionOf(it) === captionOf(target));
}
