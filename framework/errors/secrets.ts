/** Passwords and tokens met during a run. Whatever is printed, logged or written passes through `redact`. */
export class Secrets {
  #spellings: string[] = [];

  add(secret: string): void {
    if (secret.trim() === "") return;
    // A secret also travels inside URLs, JSON and SQL literals.
    const spellings = [
      secret,
      encodeURIComponent(secret),
      JSON.stringify(secret).slice(1, -1),
      secret.replaceAll("'", "''"),
    ];
    // Longest first, so that a secret that contains another is hidden whole.
    this.#spellings = [...new Set([...this.#spellings, ...spellings])].sort((a, b) => b.length - a.length);
  }

  redact(text: string): string {
    return this.#spellings.reduce((redacted, secret) => redacted.replaceAll(secret, "*****"), text);
  }
}
