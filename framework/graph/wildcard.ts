export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

/** Tests text against a pattern with `*`, `?` and `[a-z]` or `[!a-z]`, as Python's `fnmatch` does. */
export function wildcardMatcher(pattern: string): (text: string) => boolean {
  if (!hasWildcard(pattern)) return (text) => text === pattern;
  const tokens = (pattern.match(/\[!?\]?[^\]]*\]|./gs) ?? []).map(tokenTest);
  // Going back only to the last star keeps the time polynomial, where a regular expression's can explode.
  return (text) => {
    let [token, position, starToken, starPosition] = [0, 0, -1, 0];
    while (position < text.length) {
      const test = tokens[token];
      if (test === "star") [starToken, starPosition] = [token++, position];
      else if (test?.(text.charAt(position)) === true) [token, position] = [token + 1, position + 1];
      else if (starToken >= 0) [token, position] = [starToken + 1, ++starPosition];
      else return false;
    }
    return tokens.slice(token).every((test) => test === "star");
  };
}

function tokenTest(token: string): "star" | ((character: string) => boolean) {
  if (token === "*") return "star";
  if (token === "?") return () => true;
  if (token.length === 1) return (character) => character === token;
  const isNegated = token[1] === "!";
  const ranges = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gs)];
  return (character) => ranges.some(([, low = "", high = low]) => low <= character && character <= high) !== isNegated;
}

/** Tests a path against a pattern whose wildcards stay within one folder name, apart from `**`. */
export function pathMatcher(pattern: string): (path: string) => boolean {
  const steps = pattern.split("/").map((part) => (part === "**" ? undefined : wildcardMatcher(part)));
  const matches = (parts: readonly string[], step: number): boolean => {
    if (step === steps.length) return parts.length === 0;
    const [test, [first, ...rest]] = [steps[step], parts];
    if (test === undefined) return matches(parts, step + 1) || (first !== undefined && matches(rest, step));
    return first !== undefined && test(first) && matches(rest, step + 1);
  };
  return (path) => matches(path.split("/"), 0);
}
