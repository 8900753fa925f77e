# Written by `cargo xtask edge` at each start.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "cairn", worker = (
      compatibilityDate = {{date}},
      modules = [{{modules}}],
      durableObjectNamespaces = [
        (className = "Catalog", uniqueKey = "catalog", enableSql = true, preventEviction = true),
      ],
      durableObjectStorage = (localDisk = "objects"),
      bindings = [
        (name = "CATALOG", durableObjectNamespace = "Catalog"),
        (name = "ASSETS", service = "assets"),
        {{bindings}}
      ],
    )),
    {{model}}
    (name = "assets", worker = (
      compatibilityDate = {{date}},
      modules = [(name = "assets.js", esModule = embed "/assets.js")],
      bindings = [(name = "RULES", json = {{rules}}), {{files}}],
    )),
    # A sign-in provider or a webhook's receiver may be on this machine or its network.
    (name = "internet", network = (
      allow = ["public", "private", "local"],
      tlsOptions = (trustBrowserCas = true),
    )),
    (name = "objects", disk = (path = "objects", writable = true)),
  ],
  sockets = [(name = "http", http = (), service = "cairn")],
);
