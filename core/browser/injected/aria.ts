// What assistive technology is told of an element.
export { isHiddenFromAria } from "./hidden.js";
export { withAriaCache } from "./memory.js";
export { nameOf } from "./names.js";
export { roleOf } from "./roles.js";
export { isDisabled } from "./states.js";
