// What worker.js uses of the bindings generated from edge/model.

export class Model {
  constructor(weights: Uint8Array, vocabulary: string, lexicon: Uint8Array);
  read(question: string): string;
  embed(passage: string): string;
}
