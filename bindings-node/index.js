module.exports = require(require("./locate.js").locateAddon());
