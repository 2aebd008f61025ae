// seedrandom's main module would load six more generators, and node:crypto.
declare module 'seedrandom/lib/alea.js' {
  export default function alea(seed: string): () => number;
}
