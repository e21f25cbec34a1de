// Stores this phone's answers in a class, in localStorage, so that they survive a reload and are shared by its tabs.

/**
 * An answer or a point from this phone. `order` is its sequence number.
 * @typedef {{round: string, guess: number[], typed: string, order: number, isRefused: boolean}} Attempt
 */

const MAX_STORED_ATTEMPT_COUNT = 500;

export class AttemptStore {
  #storageKey;
  /** By `order`. Only an attempt's `isRefused` ever changes. @type {Map<number, Attempt>} */
  #attempts = new Map();

  /** @param {string} code */
  constructor(code) {
    this.#storageKey = `knnviz-class ${code}`;
    const randomId = [...crypto.getRandomValues(new Uint32Array(4))].join("");
    /** The phone's random ID in this class. @type {string} */
    this.phone = this.#readStorage()?.phone ?? randomId.padEnd(16, "0");
    this.#writeStorage();
  }

  /** Return the attempts in `round` that were not rejected, oldest first. @param {string} round */
  listForRound(round) {
    return this.#sortedAttempts.filter((attempt) => attempt.round === round && !attempt.isRefused);
  }

  /** @param {string} round @param {number[]} guess @param {string} typed */
  add(round, guess, typed) {
    this.mergeStored();
    const order = (this.#sortedAttempts.at(-1)?.order ?? 0) + 1;
    this.#attempts.set(order, { round, guess, typed, order, isRefused: false });
    this.#writeStorage();
  }

  /** @param {Attempt} attempt */
  markRejected(attempt) {
    this.#attempts.set(attempt.order, { ...attempt, isRefused: true });
    this.#writeStorage();
  }

  /** Merge the attempts that other tabs have stored. */
  mergeStored() {
    for (const attempt of this.#readStorage()?.attempts ?? []) {
      if (attempt.isRefused || !this.#attempts.has(attempt.order)) this.#attempts.set(attempt.order, attempt);
    }
  }

  get #sortedAttempts() {
    return [...this.#attempts.values()].sort((a, b) => a.order - b.order);
  }

  // If localStorage is disabled, each reload gets a new phone ID.

  /** @returns {{phone: string, attempts: Attempt[]} | null} */
  #readStorage() {
    try {
      return JSON.parse(localStorage.getItem(this.#storageKey) ?? "null");
    } catch {
      return null;
    }
  }

  #writeStorage() {
    this.mergeStored();
    try {
      const attempts = this.#sortedAttempts.slice(-MAX_STORED_ATTEMPT_COUNT);
      localStorage.setItem(this.#storageKey, JSON.stringify({ phone: this.phone, attempts }));
    } catch {}
  }
}
