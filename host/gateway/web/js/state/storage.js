// What outlasts a reload. A browser may refuse storage, and then nothing does.

/** @typedef {"tab" | "browser"} Reach */

/** @param {Reach} reach */
const store = (reach) => (reach === "tab" ? sessionStorage : localStorage);

/**
 * @param {Reach} reach
 * @param {string} name
 */
export function recall(reach, name) {
  try {
    return store(reach).getItem(`thinkdial.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {Reach} reach
 * @param {string} name
 * @param {string | undefined} value
 */
export function remember(reach, name, value) {
  try {
    if (value) store(reach).setItem(`thinkdial.${name}`, value);
    else store(reach).removeItem(`thinkdial.${name}`);
  } catch {
    // The page works without it.
  }
}
