"""The projects that are compared: where each comes from, what fixes it, and how it is tested."""

from collections.abc import Callable
from dataclasses import dataclass

import reports


@dataclass
class Project:
    name: str
    tool: str
    # Shell scripts. The first makes `repo`, and the others run in there.
    install: str
    lint: str
    # `{home}` is the directory above the repository.
    tests: str
    # Runs the same tests under the tool, and writes `../coverage`.
    cover: str
    read: Callable


def python(name, version, tests, options=""):
    rules = "F,UP,SIM,C4,B,RET,PIE,I,E7,PLR,PLW,RUF,PERF"
    return Project(
        name=f"{name} {version}",
        tool="coverage.py",
        install=f"""
            python3 -m venv tools
            tools/bin/pip install -q ruff==0.17.8 pytest==8.4.2 coverage==7.10.7
            tools/bin/pip download -q --no-deps --no-binary {name} {name}=={version}
            tar --no-same-owner -xzf {name}-{version}.tar.gz
            mv {name}-{version} repo""",
        lint=f"../tools/bin/ruff check --isolated --no-cache --select {rules} {options} --output-format json .",
        tests=f"{{home}}/tools/bin/python -m pytest {tests}",
        cover=f"""
            printf '[run]\\ndata_file = ../data\\n[report]\\nexclude_lines = (?!)\\n' >../coveragerc
            ../tools/bin/python -m coverage run --rcfile ../coveragerc -m pytest -q {tests}
            ../tools/bin/python -m coverage json --rcfile ../coveragerc -o ../coverage""",
        read=reports.coverage_py,
    )


def npm(name, version, packages, rules, files, tests, cover, prepare=""):
    settings = ", ".join(f'"{rule}": "error"' for rule in rules.split())
    return Project(
        name=f"{name} {version}",
        tool="Istanbul",
        install=f"""
            npm install --silent --prefix tools eslint@9.39.1 @typescript-eslint/parser@8.46.4 typescript@5.9.3 {packages}
            npm pack --silent {name}@{version}
            tar --no-same-owner -xzf {name}-{version}.tgz
            mv package repo
            mv tools/node_modules repo/
            echo 'module.exports = [{{files: ["**/*.js", "**/*.ts"], rules: {{{settings}}},
                linterOptions: {{noInlineConfig: true}},
                languageOptions: {{parser: require("@typescript-eslint/parser")}}}}]' >repo/eslint.config.cjs
            {prepare}""",
        lint=f"node_modules/.bin/eslint --format json {files}",
        tests=f"node_modules/.bin/{tests}",
        cover=f"node_modules/.bin/{cover}",
        read=reports.istanbul,
    )


def go(name, package):
    # Linters find next to nothing in these projects, so each fix turns a comparison around.
    return Project(
        name=name,
        tool="`go test -cover`",
        install=f"""
            apt-get download {package}
            dpkg-deb --extract {package}_*.deb package
            cp -RL "$(dirname "$(find package -name go.mod | head -n 1)")" repo""",
        lint="""
            for rule in 'a == b -> b == a' 'a != b -> b != a'; do
                git ls-files '*.go' ':!*_test.go' | xargs gofmt -w -r "$rule"
            done
            git diff --unified=0
            git checkout -q .""",
        tests="go test -vet=off ./...",
        cover="go test -vet=off -coverpkg=./... -coverprofile=../coverage ./...",
        read=reports.go_cover,
    )


def crate(name, version):
    lints = "-W clippy::pedantic -W clippy::use_self -W clippy::implicit_return -A clippy::needless_return"
    # Its fixes do not compile here.
    lints += " -A clippy::cast_possible_truncation"
    return Project(
        name=f"{name} {version}",
        tool="llvm-cov",
        install=f"""
            test -d ../llvm || micromamba create -qy --prefix ../llvm --channel conda-forge llvm-tools=22.1.2
            rm -rf user
            cargo new -q --vcs none user
            (cd user; cargo add -q {name}@={version}; cargo vendor -q)
            cp -R user/vendor/{name} repo""",
        lint=f"cargo clippy -q --message-format json -- --cap-lints warn {lints}",
        tests="cargo test --lib --tests",
        cover="""
            export RUSTFLAGS=-Cinstrument-coverage LLVM_PROFILE_FILE="$PWD/../build/%p.profraw"
            rm -rf ../build
            cargo test -q --lib --tests --target-dir ../build
            ../../llvm/bin/llvm-profdata merge -o ../build/merged ../build/*.profraw
            programs=$(find ../build/debug/deps -type f -perm -u+x -printf '--object %p ')
            ../../llvm/bin/llvm-cov export --format lcov --instr-profile ../build/merged $programs >../coverage""",
        read=reports.lcov,
    )


PROJECTS = {
    "toolz": python("toolz", "0.12.1", tests=""),
    # The test that is left out depends on the letters in the checkout's path. F841 breaks others.
    "boltons": python("boltons", "24.1.0", tests="tests -k 'not test_iter_find_files'", options="--ignore F841"),
    "minimist": npm(
        "minimist",
        "1.2.8",
        packages="tape@5.9.0 nyc@17.1.0",
        rules="no-var prefer-arrow-callback object-shorthand prefer-template",
        files="index.js test example",
        tests="tape 'test/*.js'",
        cover="nyc --no-check-coverage --all --exclude node_modules --temp-dir ../data --reporter json "
        "--report-dir ../coverage node_modules/.bin/tape 'test/*.js' >/dev/null",
    ),
    "zod": npm(
        "zod",
        "3.25.76",
        packages="vitest@3.2.4 @vitest/coverage-istanbul@3.2.4",
        rules="curly arrow-body-style no-else-return prefer-destructuring object-shorthand prefer-template",
        files="src/v3/*.ts src/v3/helpers src/v3/locales",
        tests="vitest run src/v3/tests/s src/v3/tests/o",
        cover="vitest run src/v3/tests/s src/v3/tests/o --coverage --coverage.provider istanbul "
        "--coverage.all=false --coverage.reporter json --coverage.reportsDirectory ../coverage",
        # In the package, the tests would import what was built from the sources.
        prepare="""echo 'export default {resolve: {alias: {"zod/v3": "/src/v3/index.ts"}}}' >repo/vitest.config.mjs""",
    ),
    "pflag": go("pflag 1.0.6", "golang-github-spf13-pflag-dev"),
    "uuid": go("google/uuid 1.3.0", "golang-github-google-uuid-dev"),
    "semver": crate("semver", "1.0.26"),
    "rustc-demangle": crate("rustc-demangle", "0.1.24"),
}
