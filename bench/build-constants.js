// Defines the constants that the build inlines, so that src/ runs without a build.
import { define } from '../scripts/bundled-files.js';

for (const [name, json] of Object.entries(define)) globalThis[name] = JSON.parse(json);
