// The front worker: API requests go to the catalog's object, and the rest to the app's files.

import { isApiPath } from "./index.js";

export { Catalog } from "./index.js";

/** @type {DurableObjectId | undefined} */
let catalog;

/** @type {ExportedHandler<{ CATALOG: DurableObjectNamespace, ASSETS: Fetcher }>} */
export default {
  fetch(request, env) {
    if (!isApiPath(new URL(request.url).pathname)) {
      return env.ASSETS.fetch(request);
    }
    catalog ??= env.CATALOG.idFromName("catalog");
    return env.CATALOG.get(catalog).fetch(request);
  },
};
