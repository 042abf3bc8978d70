export { greeting } from "./greeting.js";
export { heading } from "./heading.js";
