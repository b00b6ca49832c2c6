import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/system/**"], testTimeout: 60_000 } },
      { test: { name: "system", include: ["test/system/**/*.test.ts"], testTimeout: 300_000, hookTimeout: 300_000 } },
      {
        test: {
          name: "postgres",
          include: ["test/store/*.test.ts", "test/api/{Dashboard,DeviceTokens}.test.ts", "test/fuzz/Api.test.ts"],
          globalSetup: "test/postgres.ts",
          testTimeout: 60_000
        }
      }
    ]
  }
})
