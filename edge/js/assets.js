// Stands in for Cloudflare's static assets on a local workerd. The rules come from `cairn_bundle::serve`.

/**
 * @typedef {object} Rules
 * @property {string} index The page that answers for every path that is not a file.
 * @property {string} hashed The folder in which a missing file is a 404 instead.
 * @property {[name: string, suffix: string][]} encodings Best first.
 * @property {Record<string, [string, string][]>} headers By file.
 */

/**
 * @param {Request} request
 * @returns {string[]}
 */
function acceptedEncodings(request) {
  return (request.headers.get("accept-encoding") ?? "")
    .split(",")
    .filter((item) => !/;\s*q=0\.?0*\s*$/.test(item))
    .map((item) => item.replace(/;.*/, "").trim().toLowerCase());
}

/** @type {ExportedHandler<{ RULES: Rules, [file: `/${string}`]: ArrayBuffer }>} */
export default {
  fetch(request, env) {
    if (request.method !== "GET" && request.method !== "HEAD") {
      return new Response(null, { status: 405, headers: { allow: "GET, HEAD" } });
    }
    const rules = env.RULES;
    const asked = new URL(request.url).pathname.slice(1);
    const found = Object.hasOwn(rules.headers, asked);
    if (!found && asked.startsWith(rules.hashed)) {
      return new Response(null, { status: 404 });
    }
    const file = found ? asked : rules.index;
    const headers = new Headers(rules.headers[file]);
    const accepted = acceptedEncodings(request);
    for (const [name, suffix] of rules.encodings) {
      const copy = env[`/${file}${suffix}`];
      if (copy && accepted.includes(name)) {
        headers.set("content-encoding", name);
        return new Response(copy, { headers, encodeBody: "manual" });
      }
    }
    return new Response(env[`/${file}`], { headers });
  },
};
