const { existsSync } = require("node:fs");
const { join } = require("node:path");

const addon = join(__dirname, "runner-kit.node");
if (!existsSync(addon))
  throw new Error(`The Runner Kit engine is not built: ${addon} is missing. Run \`npm run build\`.`);
module.exports = require(addon);
