import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  schema: "../../schema.graphqls",
  documents: "src/operations.graphql",
  // Node.js runs the TypeScript as it is, so an import must name the real file.
  importExtension: ".ts",
  generates: {
    "src/generated/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: {
        scalars: { SafeInt: "number", BigInt: "string", Time: "string", JSON: "unknown" },
        strictScalars: true,
        enumsAsTypes: true,
        useTypeImports: true,
      },
    },
  },
} satisfies CodegenConfig;
