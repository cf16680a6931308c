const RESERVE = 20;
const EARNED_PER_REQUEST = 0.2;

/** Keeps retries from multiplying the load on an upstream that is down: past a reserve, one in five requests. */
export class RetryBudget {
  #left = RESERVE;

  get allowsRetry(): boolean {
    return this.#left >= 1;
  }

  noteRequest(): void {
    this.#left = Math.min(RESERVE, this.#left + EARNED_PER_REQUEST);
  }

  noteRetry(): void {
    this.#left--;
  }
}
