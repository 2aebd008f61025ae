import { defineConfig } from 'vitest/config';
import { define } from './scripts/bundled-files.js';

export default defineConfig({ define, test: { include: ['test/**/*.test.ts'], testTimeout: 120_000 } });
