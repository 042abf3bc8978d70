export { createStudioAPI as studioMiddleware } from "./api.js";
