// The gateway's models and providers. It sends `change` when it has fetched them.

import { reason } from "../words.js";

/** @import { Model, Provider } from "../protocol.js" */
/** @import { Gateway } from "./gateway.js" */

/** @typedef {Model & { reference: string, searchText: string }} Listed */

export class Catalog extends EventTarget {
  /** @type {Listed[]} Those that chat can call come first. */
  models = [];
  /** @type {Provider[]} */
  providers = [];
  /** @type {string[]} Every level that any model could have, in order. */
  levels = [];
  isLoaded = false;
  problem = "";
  /** Whether the list includes what the providers' servers say they have. */
  hasDiscovered = false;

  #gateway;

  /** @param {Gateway} gateway */
  constructor(gateway) {
    super();
    this.#gateway = gateway;
    gateway.onFreshStart(() => void this.#load(this.hasDiscovered && gateway.mayWrite));
  }

  /** Asks the providers' servers for their models. That takes a while, so it waits for the user to want it. */
  discover() {
    return this.#load(true);
  }

  /** @param {boolean} discover */
  async #load(discover) {
    try {
      const { models, providers, levels } = await this.#gateway.request("models.list", { discover });
      this.models = models.map((model) => {
        const reference = `${model.provider}/${model.id}`;
        return { ...model, reference, searchText: `${reference} ${model.name}`.toLowerCase() };
      });
      this.models.sort((a, b) => Number(b.available) - Number(a.available));
      Object.assign(this, { providers, levels, isLoaded: true, hasDiscovered: discover, problem: "" });
    } catch (error) {
      this.problem = `The models could not be listed: ${reason(error)}`;
    }
    this.dispatchEvent(new Event("change"));
  }

  /**
   * The models that have every word of `query`.
   * @param {string} query
   */
  search(query) {
    const words = query.toLowerCase().split(/\s+/);
    return this.models.filter(({ searchText }) => words.every((word) => searchText.includes(word)));
  }

  /** @param {string | undefined} reference */
  find(reference) {
    return this.models.find((model) => model.reference === reference);
  }
}
