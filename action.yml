name: git fix
description: Apply a linter's or a codemod's fixes, keep those that pass the tests, and open a pull request
inputs:
  run:
    description: A shell command that rewrites files, for `git fix run`. Without it, `git fix lint` runs.
    default: ""
  options:
    description: Further flags, such as --unsafe-if-tested
    default: ""
  branch:
    description: The branch to push. Each run replaces the last one's commits.
    default: git-fix
  title:
    description: The pull request's title
    default: Apply verified fixes
  token:
    description: A token that may push and open pull requests
    default: ${{ github.token }}
outputs:
  pull-request:
    description: The pull request's address, or nothing if no fix landed
    value: ${{ steps.fix.outputs.pull-request }}
runs:
  using: composite
  steps:
    - name: Build git fix unless it is installed
      shell: bash
      run: command -v git-fix || cargo install --locked --path "$GITHUB_ACTION_PATH"
    - id: fix
      name: Fix, push and open a pull request
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/packaging/action"
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_TITLE: ${{ inputs.title }}
        INPUT_TOKEN: ${{ inputs.token }}
