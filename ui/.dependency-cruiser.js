/** Each folder of `src/` may import only from those before it. */
const LAYERS = ["api", "shared", "parts", "features", "shell"];

/** @type {import("dependency-cruiser").IConfiguration} */
export default {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, position) => ({
      name: `no-upward-import-from-${layer}`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: `^src/(${LAYERS.slice(position + 1).join("|")})/` },
    })),
    {
      name: "no-cycle-between-features",
      severity: "error",
      scope: "folder",
      from: { path: "^src/features/[^/]+$" },
      to: { circular: true },
    },
    {
      name: "no-cycle-between-files",
      comment: "A dialog may import the file that declares it, since that file loads it lazily.",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["dynamic-import"] } },
    },
    {
      name: "no-unresolved-import",
      severity: "error",
      from: {},
      to: { couldNotResolve: true, path: "^\\." },
    },
  ],
  // Imports of types are not counted, which lets any layer name the registry's `ScreenId`.
  options: { exclude: { path: "node_modules|\\.test\\.ts$|^src/testing/" } },
};
