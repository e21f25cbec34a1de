// Elects one of a phone's tabs to poll, since a browser opens only six connections to a host.
// The tab that was used last is the leader, and broadcasts what it receives to the others.

export class TabElection extends EventTarget {
  isLeader = false;
  #channel;
  #claimTime = 0;

  /**
   * @param {string} code The class code.
   * @param {(state: any) => void} onState Called with each state that the leader broadcasts.
   */
  constructor(code, onState) {
    super();
    this.#channel = new BroadcastChannel(`knnviz-class ${code}`);
    this.#channel.onmessage = ({ data }) => {
      if (data.state) onState(data.state);
      else if (data.isReleased) this.claim();
      else if (data.claimTime > this.#claimTime) this.#setLeader(false);
    };
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#release() : this.claim()));
    addEventListener("pagehide", () => this.#release());
    addEventListener("pageshow", () => this.claim());
    addEventListener("focus", () => this.claim());
  }

  /** Become the leader, unless this tab is hidden. */
  claim() {
    if (this.isLeader || document.hidden) return;
    this.#claimTime = Date.now() + Math.random(); // The fraction breaks ties.
    this.#channel.postMessage({ claimTime: this.#claimTime });
    this.#setLeader(true);
  }

  /** @param {object} state */
  broadcast(state) {
    this.#channel.postMessage({ state });
  }

  #release() {
    if (this.isLeader) this.#channel.postMessage({ isReleased: true });
    this.#setLeader(false);
  }

  /** @param {boolean} isLeader */
  #setLeader(isLeader) {
    if (isLeader === this.isLeader) return;
    this.isLeader = isLeader;
    this.dispatchEvent(new Event("change"));
  }
}
