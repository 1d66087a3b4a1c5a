// Photos that the server does not have yet. They outlast the tab, encrypted with a key that only the camera's page is given.
const finished = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

async function inStore(mode, act) {
  const opening = indexedDB.open("outbox");
  opening.onupgradeneeded = () => opening.result.createObjectStore("photos", { keyPath: "id" });
  const database = await finished(opening);
  const transaction = database.transaction("photos", mode, { durability: "strict" });
  const request = act(transaction.objectStore("photos"));
  await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
  database.close();
  return request.result;
}

const cipherKey = (text) => crypto.subtle.importKey("raw", Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)), "AES-GCM", false, ["encrypt", "decrypt"]);

export const kept = () => inStore("readonly", (store) => store.getAll());
export const forget = ({ id }) => inStore("readwrite", (store) => store.delete(id));

export async function keep({ file, ...about }, key) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await cipherKey(key), await file.arrayBuffer());
  await inStore("readwrite", (store) => store.put({ ...about, iv, sealed }));
}

export async function opened({ iv, sealed, ...about }, key) {
  return { ...about, file: new Blob([await crypto.subtle.decrypt({ name: "AES-GCM", iv }, await cipherKey(key), sealed)]) };
}
