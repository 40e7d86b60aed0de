import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{framework,project}/**/*.test.ts"],
    globalSetup: "framework/testing/global-setup.ts",
    setupFiles: "framework/testing/file-setup.ts",
    reporters: ["default", "./framework/testing/needs-server.ts"],
    // Node loads the built command as it is, which is much quicker than transforming its sources for each file.
    server: { deps: { external: [/\/dist\//] } },
    // No test changes a module, so files share what has been loaded.
    isolate: false,
    // Tests spend much of their time waiting for Postgres or for the command.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 240_000,
  },
});
