/** The steps of a label such as `Estimate!!Total:!!Male:`, without what only says which kind of figure it is. */
export function labelPath(label: string): string[] {
  const steps = label.split("!!").map((step) => step.replace(/:\s*$/, "").trim());
  const kind = /^(annotation of )?(percent( estimate| margin of error)?|estimate|margin of error)$/i;
  return steps.filter((step, position) => position > 0 || !kind.test(step));
}

/** Drops the year that dollar figures name, which differs in every vintage. */
export function withoutDollarYear(text: string): string {
  return text.replace(/\(in \d{4} inflation.adjusted dollars\)/gi, "");
}

/** Equal for two labels that differ only in punctuation, letter case or the year of their dollars. */
export function meaningOf(label: string): string {
  return withoutDollarYear(labelPath(label).join(""))
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");
}
