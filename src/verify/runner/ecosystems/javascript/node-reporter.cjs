// A reporter for `node --test` that prints nothing, and reports each test's result.
'use strict';

const fs = require('fs');
const path = require('path');

// eslint-disable-next-line require-yield -- node takes only a generator or a stream for a reporter.
module.exports = async function* (events) {
  const tests = [];
  // For each file, the titles of the groups that the current test is in.
  const titles = new Map();
  for await (const { type, data } of events) {
    if (type === 'test:start') {
      titles.set(data.file, [...(titles.get(data.file) || []).slice(0, data.nesting), data.name]);
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const hasFailed = type === 'test:fail' && data.details.error?.failureType !== 'subtestsFailed';
    // A file is a test of its own when it has no other, or when its process ends badly.
    const isFile = data.nesting === 0 && path.resolve(data.name) === data.file;
    if (!hasFailed && (isFile || type === 'test:fail' || data.details.type === 'suite')) continue;
    const groups = (titles.get(data.file) || []).slice(0, data.nesting);
    const status = data.skip || data.todo ? 'skipped' : hasFailed ? 'failed' : 'passed';
    tests.push({ file: data.file, name: isFile ? '' : [...groups, data.name].join(' > '), status });
  }
  fs.writeFileSync(path.join(__dirname, `report-${process.pid}.json`), JSON.stringify({ tests, finished: true }));
};
