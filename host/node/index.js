// Not `{ createRequire }`, which would clash with the banner that many people give their bundles.
import nodeModules from "node:module";

import { lendRequire } from "./with-require.cjs";

export {
  can,
  capture,
  default,
  detectEnvironment,
  login,
  open,
  openAsync,
  places,
  report,
  tryOpen,
  tryOpenAsync,
} from "./index.cjs";

// Bundled as CommonJS, this file has no URL and the bundle has its own `require`.
if (import.meta.url) lendRequire(() => nodeModules.createRequire(import.meta.url));
