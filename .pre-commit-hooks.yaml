# Each needs git-fix on PATH.
- id: git-fix-pre-push
  name: git fix (pushed commits)
  description: Checks the syntax of what is pushed, then runs the tests in a fork.
  entry: git-fix run-hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: git-fix-pre-commit
  name: git fix (staged content)
  description: Checks the staged content for conflict markers, placeholders and syntax errors.
  entry: git-fix run-hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: git-fix-lint
  name: git fix lint (staged files)
  description: Runs the project's linters on what is staged, and makes the fixes that pass the tests.
  entry: git-fix run-hook lint
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: git-fix-commit-msg
  name: git fix (commit subject)
  description: Refuses a subject that only says that feedback was addressed.
  entry: git-fix run-hook commit-msg
  language: system
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: 3.2.0
