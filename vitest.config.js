import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{framework,project}/**/*.test.ts"],
    globalSetup: "framework/testing/global-setup.ts",
    setupFiles: "framework/testing/file-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
