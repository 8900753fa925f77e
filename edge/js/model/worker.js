// The model's worker. Only the catalog's object calls it, through a service binding.

import { WorkerEntrypoint } from "cloudflare:workers";
import { Model } from "./index.js";
import lexicon from "./lexicon.bin";
import vocabulary from "./vocabulary.txt";
import weights from "./weights.bin";

/** @type {Model | undefined} */
let loaded;

/** Loading waits for the first call, as a worker has only a second to start. */
function model() {
  loaded ??= new Model(new Uint8Array(weights), vocabulary, new Uint8Array(lexicon));
  return loaded;
}

export default class extends WorkerEntrypoint {
  /** Cloudflare deploys no worker without a handler. */
  fetch() {
    return new Response(null, { status: 404 });
  }

  /** @param {string} question */
  read(question) {
    return model().read(question);
  }

  /** @param {string} passage */
  embed(passage) {
    return model().embed(passage);
  }
}
