// Model-written word lists. Keys are matched as whole words, in any case.

export const SYNONYMS = {
  "log in": "sign in",
  login: "sign in",
  "sign in": "log in",
  "log out": "sign out",
  logout: "sign out",
  "try it out": "try it",
  username: "user name",
  add: "create",
  authorize: "authenticate",
  back: "go back",
  cancel: "cancel changes",
  change: "edit",
  choose: "select",
  clear: "clear out",
  close: "dismiss",
  content: "contents",
  create: "add",
  delete: "remove",
  download: "download file",
  edit: "modify",
  execute: "run",
  export: "export data",
  filter: "filter results",
  help: "get help",
  history: "change history",
  home: "home page",
  import: "import data",
  insert: "add",
  more: "show more",
  new: "add",
  next: "next page",
  query: "run query",
  refresh: "reload",
  remove: "delete",
  save: "save changes",
  search: "find",
  select: "choose",
  settings: "preferences",
  show: "display",
  submit: "send",
  title: "title text",
  update: "save",
  view: "open",
};

export const OPPOSITES = {
  "log in": "log out",
  login: "logout",
  "sign in": "sign out",
  "log out": "log in",
  logout: "login",
  add: "remove",
  authorize: "deauthorize",
  cancel: "confirm",
  close: "open",
  collapse: "expand",
  delete: "restore",
  download: "upload",
  enable: "disable",
  expand: "collapse",
  export: "import",
  hide: "show",
  import: "export",
  more: "less",
  next: "previous",
  open: "close",
  publish: "unpublish",
  remove: "add",
  save: "discard",
  select: "deselect",
  show: "hide",
  yes: "no",
};

export const DESTRUCTIVE = /\b(delete|remove|drop|discard|erase|clear|reset|trash|empty|purge)\b/i;
export const OTHER_RECORDS = ["Harbour", "Quince", "Lantern", "Marble", "Falcon", "Juniper", "Walnut", "Copper"];
export const OTHER_FIELDS = ["Referral code", "Fax number", "Invoice note", "Nickname"];
export const OTHER_HEADINGS = ["Overview", "Your workspace", "Details", "At a glance"];

/** Replaces the first word that `list` knows, or gives nothing. */
export function swapWord(caption, list) {
  const match = caption.match(new RegExp(`\\b(${Object.keys(list).join("|")})\\b`, "i"));
  if (!match) return;
  const word = list[match[0].toLowerCase()];
  const swapped = /^\p{Lu}/u.test(match[0]) ? word[0].toUpperCase() + word.slice(1) : word;
  // "Save changes" must not become "Save changes changes".
  if (word.includes(" ") && word.includes(match[0].toLowerCase()) && caption !== match[0]) return;
  return caption.replace(match[0], swapped);
}
