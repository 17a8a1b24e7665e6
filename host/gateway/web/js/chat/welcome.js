// What an empty session shows: the next step towards a first answer.

import { discoverButton } from "../controls/discover.js";
import { element, fill, find } from "../dom.js";
import { modelName } from "../words.js";

/** @import { Child } from "../dom.js" */
/** @import { Row } from "../protocol.js" */
/** @import { Catalog } from "../state/catalog.js" */
/** @import { Session } from "../state/session.js" */

const OWN_SERVER = `{
  models: { providers: { local: {
    baseUrl: "http://127.0.0.1:8000/v1",
    api: "openai-completions",
    models: [
      { id: "my-model", reasoning: true },
    ],
  } } },
}`;

/** @param {string} text */
const code = (text) => element("code", {}, text);

/** @param {import("../main.js").App} app */
export function mountWelcome({ sessions, catalog }) {
  const welcome = find("welcome");
  /** @type {unknown[]} What the screen was drawn from. */
  let drawnFrom = [];

  function draw() {
    const session = sessions.current;
    welcome.hidden = !session?.row || !catalog.isLoaded || session.turns.length > 0;
    if (welcome.hidden || !session?.row) return;
    const { row, isWritable } = session;
    const from = [session, row, isWritable, catalog.models];
    if (from.every((value, index) => value === drawnFrom[index])) return;
    drawnFrom = from;

    const isReady = row.model && !row.problem && (catalog.find(modelName(row))?.available ?? true);
    const hasChoice = catalog.models.some(({ available }) => available);
    const screen = isReady ? ready(session, row) : hasChoice ? chooseModel(session, row) : setUp(session, catalog);
    fill(welcome, element("img", { src: "icon.svg", alt: "", width: 44, height: 44 }), ...screen);
  }
  sessions.addEventListener("change", draw);
  sessions.addEventListener("transcript", draw);
  catalog.addEventListener("change", draw);
}

/**
 * @param {Session} session
 * @param {Row} row
 * @returns {Child[]}
 */
function ready(session, row) {
  /**
   * @param {string} text
   * @param {string} meaning
   */
  const tip = (text, meaning) => {
    const onclick = () => {
      session.draft = `${text} ${session.draft}`;
      find("message").focus();
    };
    return element("button", { onclick, disabled: !session.isWritable }, code(text), element("small", {}, meaning));
  };
  const level = row.thinkingLevels[Math.floor(row.thinkingLevels.length / 2)]?.id;
  return [
    element("h2", {}, "How hard should it think?"),
    element("p", {}, "The dial below offers just the levels of ", code(modelName(row) ?? ""), "."),
    element(
      "div",
      { className: "tips" },
      level && tip(`/think ${level}`, "Alone, it sets the dial. In a message, it holds for that one."),
      tip("/reasoning on", "Shows the model’s reasoning above its answers."),
      tip("/new", "Starts the conversation afresh, and keeps the settings."),
    ),
  ];
}

/**
 * @param {Session} session
 * @param {Row} row
 * @returns {Child[]}
 */
function chooseModel(session, row) {
  const why = row.model ? [code(modelName(row) ?? ""), " is not set up, but others are."] : ["This session has none."];
  const onclick = () => find("model").click();
  return [
    element("h2", {}, "Choose a model"),
    element(
      "p",
      {},
      ...why,
      " To give every session one, set ",
      code("agents.defaults.model"),
      " in the configuration.",
    ),
    element("button", { className: "primary", onclick, disabled: !session.isWritable }, "Browse models"),
  ];
}

/**
 * @param {Session} session
 * @param {Catalog} catalog
 * @returns {Child[]}
 */
function setUp(session, catalog) {
  const variables = [...new Set(catalog.providers.flatMap(({ keyVariables }) => keyVariables.slice(0, 1)))];
  /**
   * @param {string} title
   * @param {Child[]} content
   */
  const way = (title, ...content) => element("section", { className: "card" }, element("h3", {}, title), ...content);
  return [
    element("h2", {}, "Connect a provider"),
    element(
      "p",
      {},
      "No model can be called yet. The ",
      element("a", { href: "#models" }, "Models page"),
      " works without one.",
    ),
    element(
      "div",
      { className: "ways" },
      variables.length > 0 &&
        way(
          "With an API key",
          element("p", {}, "Set one of these variables, and start ", code("thinkdial serve"), " again."),
          element("ul", {}, ...variables.map((name) => element("li", {}, code(name)))),
        ),
      way(
        "With your own server",
        element("p", {}, "Add it to ", code("config.json5"), ". This page notices when you save."),
        element("pre", { tabIndex: 0 }, OWN_SERVER),
        session.isWritable && discoverButton(catalog),
        catalog.hasDiscovered && element("p", { role: "status" }, "No running server listed a model."),
      ),
    ),
  ];
}
