// The button that asks running servers which models they have.

import { element, icon } from "../dom.js";

/** @param {import("../state/catalog.js").Catalog} catalog */
export function discoverButton(catalog) {
  const button = element("button", { className: "link" }, icon("search"), "Look for local models");
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await catalog.discover();
    button.ariaBusy = null;
  });
  return button;
}
