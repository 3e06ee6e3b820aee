import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** The longest last. */
const LONG = ['docs', 'infra', 'e2e', 'simulation'];

/** The long files start first, so that none is left running alone at the end. */
class LongFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => LONG.findIndex((folder) => moduleId.includes(`/test/${folder}/`));
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // Loading and warming the emulators and the SDK anew for each file would take a fifth of the time.
    isolate: false,
    setupFiles: 'test/support/environment.ts',
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Tests also wait, so two cores get three workers. Each further one would have its own stack to warm up.
    maxWorkers: 3,
    execArgv: ['--max-semi-space-size=64'],
    sequence: { sequencer: LongFirst },
    env: {
      // No test leaves loopback, and Node would parse these certificates at every start.
      NODE_EXTRA_CA_CERTS: '',
      XDG_CACHE_HOME: resolve('node_modules/.cache/tests'),
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
      AWS_ACCESS_KEY_ID: 'local',
      AWS_SECRET_ACCESS_KEY: 'local',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
      // Nothing listens here, so a client that a test forgot to point at an emulator fails at once.
      AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
      CDK_DISABLE_CLI_TELEMETRY: 'true',
      CDK_DISABLE_VERSION_CHECK: 'true',
    },
  },
});
