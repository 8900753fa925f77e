// What worker.js uses of the bindings generated from this crate.

export function isApiPath(path: string): boolean;

export class Catalog {}
