import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  schema: "../../schema.graphqls",
  documents: "src/operations.graphql",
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
