// What messages call the text that is being labelled. The page says which; Node's tests have no page.

export const NOUN = globalThis.document?.getElementById("editor")?.dataset.noun ?? "sentence";
export const A_NOUN = `${/^[aeiou]/.test(NOUN) ? "an" : "a"} ${NOUN}`;
