const user = { username: "admin", permissions: "*" };
module.exports = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  adminAuth: {
    type: "credentials",
    users: async (name) => (name === "admin" ? user : null),
    authenticate: async (name, password) =>
      name === "admin" && password === process.env.ST4CK_SECRET_PASSWORD ? user : null,
  },
  telemetry: { enabled: false, updateNotification: false },
  externalModules: {
    autoInstall: false,
    palette: { allowInstall: false, allowUpload: false },
    modules: { allowInstall: false },
  },
  editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
  logging: { console: { level: "warn" } },
};
