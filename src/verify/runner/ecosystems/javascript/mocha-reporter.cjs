// Prints as mocha does by default, and reports each test's result.
'use strict';

const fs = require('fs');
const { createRequire } = require('module');

// Held from the start, since a test may leave it patched.
const { writeFileSync } = fs;
const { Spec } = createRequire(fs.realpathSync(process.argv[1]))('mocha').reporters;

module.exports = class extends Spec {
  constructor(runner, options) {
    super(runner, options);
    const tests = [];
    for (const [event, status] of [['pass', 'passed'], ['fail', 'failed'], ['pending', 'skipped']]) {
      runner.on(event, (test) => tests.push({ file: test.file, name: test.fullTitle(), status }));
    }
    runner.once('end', () => {
      // After --bail or a failed hook, tests are left that never ran.
      const finished = runner.stats.tests >= runner.total;
      writeFileSync(process.env.GIT_FIX_MOCHA_REPORT, JSON.stringify({ tests, finished }));
    });
  }
};
