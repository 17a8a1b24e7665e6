// The button that names the session's model, and the searchable list that it opens.

import { dismissible, element, fill, find, icon, write } from "../dom.js";
import { counted, modelName } from "../words.js";
import { discoverButton } from "./discover.js";

/** @typedef {{ value: string | null, title: string, detail: string, remark?: string }} Option */

const MOST_OPTIONS = 100;

/** @param {import("../main.js").App} app */
export function mountModelPicker({ sessions, catalog }) {
  const button = find("model", HTMLButtonElement);
  const dialog = dismissible(find("model-picker", HTMLDialogElement));
  const search = find("model-search", HTMLInputElement);
  const list = find("model-options");
  /** @type {Option[]} */
  let options = [];
  let active = 0;

  function draw() {
    const query = search.value.trim();
    const row = sessions.current?.row;
    const matches = catalog.search(query);
    const exact = catalog.find(query || modelName(row));
    const ranked = exact ? [exact, ...matches.filter((model) => model !== exact)] : matches;
    options = ranked.slice(0, MOST_OPTIONS).map(({ reference, name, provider, available }) => ({
      value: reference,
      title: name,
      detail: provider,
      remark: available ? undefined : "Not set up",
    }));
    if (!exact && /^[^/\s]+\/\S+$/.test(query)) {
      options.push({ value: query, title: query, detail: "Use this name, which the catalog does not list" });
    }
    if (!query && row && !row.modelInherited) {
      options.splice(exact ? 1 : 0, 0, { value: null, title: "Default model", detail: "Follow the configuration" });
    }
    fill(list, ...options.map((option, index) => drawOption(option, index, option.value === modelName(row))));
    const unlisted = matches.length - MOST_OPTIONS;
    const note = unlisted > 0 ? `Type to search ${counted(unlisted, "more model")}.` : counted(matches.length, "model");
    const none = "No model matches. Type provider/model to use one that is not listed.";
    write(find("model-note"), catalog.problem || (options.length === 0 ? none : note));
    activate(0);
  }

  /**
   * @param {Option} option
   * @param {number} index
   * @param {boolean} isCurrent
   */
  function drawOption(option, index, isCurrent) {
    return element(
      "li",
      { id: `model-option-${index}`, role: "option", ariaCurrent: String(isCurrent), onclick: () => choose(option) },
      element("span", {}, option.title, element("small", {}, option.detail)),
      option.remark && element("span", { className: "tag" }, option.remark),
      isCurrent && icon("check"),
    );
  }

  /** @param {number} index */
  function activate(index) {
    active = Math.max(0, Math.min(index, options.length - 1));
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === active)));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    search.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  /** @param {Option | undefined} option */
  function choose(option) {
    if (!option) return;
    dialog.close();
    sessions.current?.pick("model", option.value);
    // The button is disabled while the change is saved, so it cannot keep the focus.
    find("message").focus();
  }

  button.addEventListener("click", () => {
    search.value = "";
    dialog.showModal();
    draw();
  });
  find("model-note").after(discoverButton(catalog));
  search.addEventListener("input", draw);
  search.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else if (event.key === "Enter") choose(options[active]);
    else return;
    event.preventDefault();
  });
  catalog.addEventListener("change", () => dialog.open && draw());
  sessions.onChange((session) => {
    const pending = session.pending("model");
    const name = pending === null ? "Default model" : (pending ?? modelName(session.row));
    const provider = name?.slice(0, name.indexOf("/") + 1) ?? "";
    write(find("model-provider"), provider);
    write(find("model-name"), name?.slice(provider.length) ?? (session.row ? "Choose a model" : "Loading…"));
    button.title = name && session.row?.modelInherited ? `${name}, inherited from the configuration` : (name ?? "");
    button.disabled = !session.acceptsPicks;
    if (button.disabled) dialog.close();
  });
}
