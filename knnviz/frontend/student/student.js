// A phone's client for a live class: polls for the teacher's view, and resends answers until they are acknowledged.
import { AttemptStore } from "./attempts.js";
import { sleepWithJitter, postClassRequest, sleep } from "../shared/requests.js";
import { TabElection } from "./tab_election.js";

/** @import {Receipt, View} from "../shared/types.js" */

const REPLY_TIMEOUT_MS = 5000;
// While the server rejects this phone or the class code, retries slow down and then stop.
const SLOW_RETRY_AFTER_MS = 120_000;
const SLOW_RETRY_MS = 10_000;
const STOP_RETRYING_AFTER_MS = 30 * 60_000;

const NO_CONNECTION_NOTICE = "No connection to the class. Trying again…";
const CLASS_MISSING_NOTICE = "This class has ended, or is paused. If your teacher resumes it, you rejoin. Or enter a new code.";

export class StudentClient extends EventTarget {
  /** The latest state from the server, which the leader tab broadcasts to the others. */
  state = {
    /** @type {View | null} */
    view: null,
    /** @type {Receipt | null} */
    receipt: null,
    /** The reason that `view` is missing or may be outdated. */
    notice: "Joining…",
    needsCode: false,
    /** The server's error message for the last answer. */
    rejection: "",
  };

  #code;
  #attempts;
  #election;
  #pollController = new AbortController();
  #isPolling = false;
  #isSending = false;

  /** @param {string} code */
  constructor(code) {
    super();
    this.#code = code;
    this.#attempts = new AttemptStore(code);
    // Scanning the QR code again opens a second tab with the same phone ID.
    this.#election = new TabElection(code, (state) => {
      if (!this.#election.isLeader) this.#updateState(state);
    });
    this.#election.addEventListener("change", () => (this.#election.isLeader ? this.#pollServer() : this.#pollController.abort()));
    addEventListener("storage", () => {
      this.#attempts.mergeStored();
      this.#updateState({});
      this.#sendAttempts();
    });
    // A poll from before a network change may never complete.
    addEventListener("online", () => this.#pollController.abort());
  }

  join() {
    this.#election.claim();
  }

  get view() {
    return this.state.view;
  }

  /** The receipt for the current round, or null. */
  get receipt() {
    return this.state.receipt?.round === this.view?.round ? this.state.receipt : null;
  }

  get submissions() {
    return this.receipt?.submissions ?? [];
  }

  /** This round's last answer, or all of its points, acknowledged or not. */
  get attempts() {
    const attempts = this.#attempts.listForRound(this.view?.round ?? "");
    return this.view?.kind === "points" ? attempts : attempts.slice(-1);
  }

  /** The `attempts` that the receipt does not include. */
  get unacknowledged() {
    const isPoints = this.view?.kind === "points";
    return this.attempts.filter(({ order }, index) =>
      !this.submissions.some((submission) => submission.index === index && (isPoints || submission.order >= order)));
  }

  /** The answer to display: the last attempt while the round is open, and afterward the one that was counted. */
  get answer() {
    const [[attempt], [counted]] = [this.attempts, this.submissions];
    if (this.view?.isOpen && attempt) return attempt;
    if (!counted) return null;
    const source = this.#attempts.listForRound(this.view?.round ?? "").find(({ order }) => order === counted.order);
    return { guess: counted.guess, typed: source?.typed ?? String(counted.guess[0] ?? "") };
  }

  /** Store and send an answer, as numbers in `guess` or as `typed` text. @param {number[]} guess */
  submit(guess, typed = "") {
    if (!this.view) return;
    this.#attempts.add(this.view.round, guess, typed);
    this.#election.claim();
    this.#updateState({ rejection: "" });
    this.#sendAttempts();
  }

  /** Long-poll while this tab is the leader, until the class ends or the retries time out. */
  async #pollServer() {
    if (this.#isPolling) return;
    this.#isPolling = true;
    for (let lastSuccessTime = Date.now(); this.#election.isLeader; ) {
      const version = this.state.notice ? "" : this.view?.version;
      const controller = (this.#pollController = new AbortController());
      const request = { ...this.#identity, version, receipt: this.receipt?.digest ?? "" };
      const { status, body } = await postClassRequest("follow", request, controller);
      if (!status && controller.signal.aborted && !this.state.notice) continue;
      this.#handlePollResponse(status, body);
      if (status >= 200 && status < 300) {
        lastSuccessTime = Date.now();
        this.#sendAttempts();
        continue;
      }
      const failingMs = status ? Date.now() - lastSuccessTime : 0;
      if (status === 410 || failingMs > STOP_RETRYING_AFTER_MS) break;
      await (failingMs > SLOW_RETRY_AFTER_MS ? sleep(SLOW_RETRY_MS) : sleepWithJitter());
    }
    this.#isPolling = false;
  }

  /** @param {number} status @param {any} body */
  #handlePollResponse(status, body) {
    if (status === 200) {
      // A restored class restarts its receipt sequence, and may have lost an answer.
      const isSameServer = body.version.split("-")[0] === this.view?.version.split("-")[0];
      this.#updateState({ view: body, receipt: isSameServer ? this.state.receipt : null, notice: "", needsCode: false, rejection: "" });
    } else if (status === 202) {
      this.#acceptReceipt(body);
    } else if (status === 404) {
      this.#updateState({ receipt: null, notice: this.view ? CLASS_MISSING_NOTICE : body, needsCode: true });
    } else if (status === 410) {
      this.#updateState({ view: null, notice: body, needsCode: true });
    } else if (status !== 204) {
      this.#updateState({ notice: status ? body : NO_CONNECTION_NOTICE });
    }
  }

  /** @param {Receipt} receipt */
  #acceptReceipt(receipt) {
    if (receipt.sequence > (this.state.receipt?.sequence ?? 0)) this.#updateState({ receipt });
  }

  /** Send one attempt at a time, until the server has them all or the round is closed. */
  async #sendAttempts() {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#election.isLeader && this.view?.isOpen && !this.state.needsCode && this.unacknowledged.length) {
      const [attempt] = this.unacknowledged;
      const { round, guess, typed, order } = attempt;
      const reply = { ...this.#identity, round, guess, typed, order, index: this.attempts.indexOf(attempt) };
      const { status, body } = await postClassRequest("answer", reply, undefined, REPLY_TIMEOUT_MS);
      if (status === 200) this.#acceptReceipt(body);
      if (status === 400 || status === 409) {
        this.#attempts.markRejected(attempt);
        this.#updateState({ rejection: body });
      } else if (this.unacknowledged[0] === attempt) {
        await sleepWithJitter();
      }
    }
    this.#isSending = false;
  }

  get #identity() {
    return { code: this.#code, phone: this.#attempts.phone };
  }

  /** @param {Partial<StudentClient["state"]>} changes */
  #updateState(changes) {
    Object.assign(this.state, changes);
    if (this.#election.isLeader) this.#election.broadcast(this.state);
    this.dispatchEvent(new Event("change"));
  }
}
