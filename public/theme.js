// Runs before the first paint, so the remembered theme never flashes the other one.
try {
  document.documentElement.dataset.theme = localStorage.getItem("cairn-theme") ?? "system";
} catch {
  // Storage is switched off: the system's theme applies.
}
