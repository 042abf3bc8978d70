//! Scripts that copy an origin's IndexedDB from one window to another, as JSON.

/// Each value that JSON lacks becomes `[kind, content]`. A key that cannot be exported is lost.
pub const READ: &str = r#"async () => {
  const done = (request) => new Promise((ok, fail) => { request.onsuccess = () => ok(request.result); request.onerror = () => fail(request.error) });
  const bytes = (buffer) => [...new Uint8Array(buffer)];
  const all = (items) => Promise.all([...items].map(pack));
  async function pack(it) {
    if (it === undefined) return ["undefined"];
    if (typeof it === "bigint") return ["BigInt", `${it}`];
    if (typeof it === "number" && !Number.isFinite(it)) return ["Number", `${it}`];
    if (it === null || typeof it !== "object") return it;
    if (it instanceof Date) return ["Date", it.getTime()];
    if (it instanceof ArrayBuffer) return ["ArrayBuffer", bytes(it)];
    if (ArrayBuffer.isView(it)) return ["view", it.constructor.name, bytes(it.buffer.slice(it.byteOffset, it.byteOffset + it.byteLength))];
    if (it instanceof Blob) return ["Blob", it.type, bytes(await it.arrayBuffer())];
    if (globalThis.CryptoKey && it instanceof CryptoKey && it.extractable)
      return ["CryptoKey", await crypto.subtle.exportKey("jwk", it), await pack(it.algorithm), it.usages];
    if (Array.isArray(it) || it instanceof Map || it instanceof Set) return [it.constructor.name, await all(it)];
    return ["Object", await all(Object.entries(it))];
  }
  const databases = [];
  for (const { name, version } of await indexedDB.databases()) {
    const [database, stores] = [await done(indexedDB.open(name)), []];
    for (const name of database.objectStoreNames) {
      const store = database.transaction(name).objectStore(name);
      const indexes = [...store.indexNames].map((name) => store.index(name))
        .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
      const rows = await pack(await Promise.all([done(store.getAllKeys()), done(store.getAll())]));
      stores.push({ name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, rows });
    }
    database.close();
    databases.push({ name, version, stores });
  }
  return databases.length ? JSON.stringify(databases) : null;
}"#;

pub const WRITE: &str = r#"async (json) => {
  const buffer = (bytes) => new Uint8Array(bytes).buffer;
  const all = (items) => Promise.all(items.map(unpack));
  async function unpack(it) {
    if (!Array.isArray(it)) return it;
    const [kind, first, second, third] = it;
    switch (kind) {
      case "BigInt": case "Number": return globalThis[kind](first);
      case "Date": return new Date(first);
      case "ArrayBuffer": return buffer(first);
      case "view": return new globalThis[first](buffer(second));
      case "Blob": return new Blob([buffer(second)], { type: first });
      case "CryptoKey": return crypto.subtle.importKey("jwk", first, await unpack(second), true, third);
      case "Array": return all(first);
      case "Map": case "Set": return new globalThis[kind](await all(first));
      case "Object": return Object.fromEntries(await all(first));
    }
  }
  for (const { name, version, stores } of JSON.parse(json)) {
    for (const store of stores) store.rows = await unpack(store.rows);
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, autoIncrement, indexes, rows: [keys, values] } of stores) {
        const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        values.forEach((value, at) => store.put(value, keyPath === null ? keys[at] : undefined));
      }
    };
    await new Promise((ok, fail) => { opening.onsuccess = ok; opening.onerror = () => fail(opening.error) });
    opening.result.close();
  }
}"#;
