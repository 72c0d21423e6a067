// Node loads this first in every process of a test script. In a test runner's process, it adds the arguments that
// make the runner report each result, run once, and run only the chosen tests.
'use strict';

const fs = require('fs');
const path = require('path');
const { runners, only } = require('./request.json');

const SEPARATOR = ' > ';
const report = path.join(__dirname, `report-${process.pid}.json`);
// The script may have changed directory, so the names are matched by their ends.
const files = only && [...new Set(only.map((name) => name.split(SEPARATOR)[0]))];
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
const has = (args, ...options) => args.some((arg) => options.some((option) => arg.startsWith(option)));
const without = (args, pattern) => args.filter((arg) => !pattern.test(arg));

const adapters = {
  jest(args) {
    args = without(args, /^--watch(All)?(=true)?$/);
    if (has(args, '--outputFile')) return args;
    fs.writeFileSync(report, '');
    if (only) args = [...without(args, /^--(coverage|collectCoverage)(=.*)?$/), '--coverage=false'];
    return [...args, '--json', `--outputFile=${report}`, ...(files || []).map((file) => `${escaped(file)}$`)];
  },

  vitest(args) {
    args = without(args, /^(--watch|-w|--ui)$/);
    if (args[0] === 'watch' || args[0] === 'dev') args[0] = 'run';
    if (has(args, '--outputFile')) return args;
    fs.writeFileSync(report, '');
    if (only) args = [...without(args, /^--coverage(\.enabled(=.*)?)?$/), '--coverage.enabled=false'];
    const forPeople = has(args, '--reporter') ? [] : ['--reporter=default'];
    return [...args, ...forPeople, '--reporter=json', `--outputFile.json=${report}`, ...(files || [])];
  },

  mocha(args) {
    fs.writeFileSync(report, '');
    process.env.GIT_FIX_MOCHA_REPORT = report;
    args = [...without(args, /^(--watch|-w)$/), '--reporter', path.join(__dirname, 'mocha-reporter.cjs')];
    const titles = (only || []).map((name) => name.split(SEPARATOR).slice(1).join(SEPARATOR));
    // A failed hook is no test that could be chosen.
    const canChoose = only && titles.every((title) => title && !title.includes('" hook'));
    if (!canChoose || has(args, '--grep', '--fgrep', '--invert', '-g', '-f', '-i')) return args;
    return [...args, '--grep', `(${titles.map(escaped).join('|')})`];
  },

  ava(args) {
    args = without(args, /^(--watch|-w|--verbose|-v|--tap|-t)$/);
    // Before its title, a name has the test's file. An error outside any test has no title to match.
    const titles = (only || []).map((name) => name.split(' › ').pop());
    const canChoose = titles.every((title) => !/Error|exception|rejection|exited|No tests found/.test(title));
    return [...args, '--tap', ...(canChoose ? titles.map((title) => `--match=*${title.replace(/\\/g, '*')}`) : [])];
  },
};

function runnerOf(script) {
  const [, name] = /node_modules\/(?:\.bin\/)?_?(jest|vitest|mocha|ava|react-scripts)(?:-cli)?(?:\/|$)/.exec(script) || [];
  if (name === 'react-scripts') return process.argv[2] === 'test' ? 'jest' : undefined;
  return name;
}

const script = process.argv[1] || '';
const runner = runnerOf(script.slice(script.lastIndexOf('node_modules/')));
if (runners.includes(runner)) {
  // The runner's workers, and any runner that a test starts, are left alone.
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || '').replace(/--require "[^"]*\/preload\.cjs"/, '');
  process.argv.push(...adapters[runner](process.argv.splice(2)));
} else if (process.env.NODE_TEST_CONTEXT) {
  // `node --test` starts a process for each file. Its reporters are not meant for what that process starts.
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || '').replace(/--require "[^"]*\/preload\.cjs".*/, '');
  if (only && !files.some((file) => script.endsWith(file))) process.exit(0);
}
