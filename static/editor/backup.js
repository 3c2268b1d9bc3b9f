// Work that the server does not have yet, kept in the browser across reloads and closed tabs.
/** @import { Gesture } from "./state/gestures.js" */
/** @import { Save } from "./state/types.js" */

/** @typedef {{ key: string, save?: Save, gestures?: Gesture[] }} Copy */

const COPIES = "copies";

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Backup {
  /** Whether the last copy is safely written. A browser may refuse to store anything. */
  safe = true;
  #writes = 0;
  #database;
  #prefix;

  /** @param {IDBDatabase | null} database @param {string} prefix */
  constructor(database, prefix) {
    this.#database = database;
    this.#prefix = `${prefix}/`;
  }

  /** @param {string} prefix Names the disc and the user. */
  static async open(prefix) {
    try {
      const request = indexedDB.open("latewood-editor");
      request.onupgradeneeded = () => request.result.createObjectStore(COPIES, { keyPath: "key" });
      return new Backup(await outcome(request), prefix);
    } catch {
      return new Backup(null, prefix);
    }
  }

  /** @returns {Promise<Copy[]>} */
  async copies() {
    const copies = this.#database?.transaction(COPIES).objectStore(COPIES);
    const own = IDBKeyRange.bound(this.#prefix, `${this.#prefix}\uffff`);
    const found = copies ? await outcome(copies.getAll(own)) : [];
    return found.map((copy) => ({ ...copy, key: copy.key.slice(this.#prefix.length) }));
  }

  /** @param {Copy} copy */
  keep(copy) {
    this.safe = false;
    const number = ++this.#writes;
    const transaction = this.#write((all) => all.put({ ...copy, key: this.#prefix + copy.key }));
    transaction?.addEventListener("complete", () => (this.safe = number === this.#writes));
  }

  /** @param {string} key */
  forget(key) {
    this.#write((all) => all.delete(this.#prefix + key));
  }

  /** @param {(copies: IDBObjectStore) => void} change */
  #write(change) {
    try {
      const transaction = this.#database?.transaction(COPIES, "readwrite");
      if (transaction) change(transaction.objectStore(COPIES));
      transaction?.commit();
      return transaction;
    } catch {
      return undefined; // The browser closed the database, and saving to the server must go on.
    }
  }
}
