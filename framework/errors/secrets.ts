/** Whether a variable or setting is named like one that holds a secret: `APP_TOKEN`, but not `TOKEN_SCHEMA`. */
export function isSecretName(name: string): boolean {
  return /(secret|token|passw(or)?d|credentials?|authorization|(api|app|access|private|secret)[-_]?key)$/i.test(name);
}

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

  /**
   * A database password. One that is a short word or one of `names`, such as `postgres`, is hidden only where it
   * stands as a password: hiding it everywhere would garble names and SQL, and so give it away.
   */
  addPassword(password: string, names: readonly string[]): void {
    if (password === "") return;
    if (!names.includes(password) && !/^(.{1,4}|[a-z]{1,8})$/.test(password)) return this.add(password);
    for (const context of [`:${password}@`, `password=${password}`, `password '${password}'`]) this.add(context);
  }

  redact(text: string): string {
    return this.#spellings.reduce((redacted, secret) => redacted.replaceAll(secret, "*****"), text);
  }
}
