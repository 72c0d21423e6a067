# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_git_fix_global_optspecs
    string join \n color= h/help V/version
end

function __fish_git_fix_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_git_fix_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_git_fix_using_subcommand
    set -l cmd (__fish_git_fix_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c git-fix -n "__fish_git_fix_needs_command" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_needs_command" -s V -l version -d 'Print version'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "apply" -d 'Turn findings into verified commits'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "lint" -d 'Run linters and commit their fixes, until none is left'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "run" -d 'Run a command that rewrites files, and commit the changes that pass'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "plan" -d 'Work through a folder of fix instructions'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "review" -d 'Apply a pull request\'s review comments'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "drive" -d 'Take an issue or pull request to merged, closed and validated'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "verify" -d 'Check changes that exist already'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "hooks" -d 'Install, remove or show the git hooks'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "undo" -d 'Take back the last run on this branch'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "recover" -d 'Settle what a killed run has left'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "log" -d 'Show the audit log'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "show" -d 'Print the report of an earlier run'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "fork" -d 'Make, list and remove forks to work in'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "commit" -d 'Check your own fix for one finding, and commit it'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "pick" -d 'Land commits that were made in forks'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "audit" -d 'Append one record to the audit log'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "setup" -d 'Install the man pages and completions for the current user'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "doctor" -d 'Show the settings, what is detected and what is missing'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l findings -d 'Another way to name an input' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l input-format -d 'Read every input in this format, instead of detecting it' -r -f -a "findings\t''
sarif\t''
rdjson\t''
rdjsonl\t''
eslint\t''
cargo\t''
shellcheck\t''
clang-tidy\t''
semgrep\t''
ruff\t''
diff\t''
lines\t''
go-vet\t''
ast-grep\t''
typos\t''
checkstyle\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l at -d 'The commit that the findings were made on; their edits are carried through the changes since' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l root -d 'Where the repository was when the findings were made, as in CI' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l pr -d 'The pull request that the findings belong to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l worktree -d 'Run one round of a fix cycle in place, in a build\'s linked worktree' -r -f -a "(__fish_complete_directories)"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l retry -d 'Take up the findings that failed or were deferred in an earlier run [default: the last]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l only -d 'Take only findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l skip -d 'Leave out findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l path -d 'Take only findings in files that match this pathspec' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l group -d 'Make one commit for each finding, rule or file, or one for all [default: finding; for lint, rule; for run or a diff, all]' -r -f -a "finding\t''
rule\t''
file\t''
all\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l fixer -d 'Who fixes findings with no exact edit: claude, codex, gemini, opencode, aider, editor, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l reviewer -d 'Who must pass each of the fixer\'s changes: a preset, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l focus -d 'What the fixer should pay most attention to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l max-parallel -d 'Run at most N fixers at once; 0 for no cap [default: 8; for plan, 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l mode -d 'What to ask before commits land' -r -f -a "ack\t'Show the commits and the diff, and ask once before landing'
approve\t'Ask about each finding: fix, defer, follow-up or skip'
auto\t'Ask nothing, and log each commit in .claude/auto-mode.log'"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s b -l branch -d 'Create this branch, land on it and switch to it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l jobs -d 'Search for the bad fixes in this many forks at once, if the suite can run beside itself [default: 1; on CI, 8]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l max-time -d 'Stop searching after this time, such as 90s or 20m, and land what is proven' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l findings-inline -d 'Read findings from standard input'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l export -d 'Print what was read as a finding list, to check or edit, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l unsafe -d 'Also try the fixes that a linter does not call safe'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l unsafe-if-tested -d 'Take an unsafe fix only if the tests execute it, and none that changes a test'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l changed -d 'Take only findings on lines that this branch changed'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l fixup -d 'Make each fix a fixup! for the branch\'s commit that last touched its lines'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-parallel -d 'Use one worker, which sees every earlier fix'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l show-prompt -d 'Print the prompts that the fixer would get, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s y -l yes -d 'Land without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l i-understand-the-risk -d 'Allow --mode=auto'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s n -l dry-run -d 'Verify and show the diff, but change no branch or file'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l keep-going -d 'Land the rest even if a must_fix or should_fix finding fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l atomic -d 'Land nothing if any fix fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-formatter -d 'Leave the fixed files unformatted'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s s -l signoff -d 'Add a Signed-off-by trailer to each commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l test-each -d 'Test every commit, not only the last'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l test-on-ci -d 'Test on the project\'s CI, by pushing temporary branches to its forge; asks first'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l staged -d 'Fix what is staged, in the index and the files; unstaged edits are kept'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-commit -d 'Fix the files as they are on disk, and neither stage nor commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l amend -d 'Fold the fixes into HEAD; works under git rebase --exec'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l only -d 'Take only findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l skip -d 'Leave out findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l path -d 'Take only findings in files that match this pathspec' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l group -d 'Make one commit for each finding, rule or file, or one for all [default: finding; for lint, rule; for run or a diff, all]' -r -f -a "finding\t''
rule\t''
file\t''
all\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l fixer -d 'Who fixes findings with no exact edit: claude, codex, gemini, opencode, aider, editor, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l reviewer -d 'Who must pass each of the fixer\'s changes: a preset, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l focus -d 'What the fixer should pay most attention to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l max-parallel -d 'Run at most N fixers at once; 0 for no cap [default: 8; for plan, 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l mode -d 'What to ask before commits land' -r -f -a "ack\t'Show the commits and the diff, and ask once before landing'
approve\t'Ask about each finding: fix, defer, follow-up or skip'
auto\t'Ask nothing, and log each commit in .claude/auto-mode.log'"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s b -l branch -d 'Create this branch, land on it and switch to it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l jobs -d 'Search for the bad fixes in this many forks at once, if the suite can run beside itself [default: 1; on CI, 8]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l max-time -d 'Stop searching after this time, such as 90s or 20m, and land what is proven' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l unsafe -d 'Also try the fixes that a linter does not call safe'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l unsafe-if-tested -d 'Take an unsafe fix only if the tests execute it, and none that changes a test'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l changed -d 'Take only findings on lines that this branch changed'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l fixup -d 'Make each fix a fixup! for the branch\'s commit that last touched its lines'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-parallel -d 'Use one worker, which sees every earlier fix'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l show-prompt -d 'Print the prompts that the fixer would get, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s y -l yes -d 'Land without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l i-understand-the-risk -d 'Allow --mode=auto'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s n -l dry-run -d 'Verify and show the diff, but change no branch or file'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l keep-going -d 'Land the rest even if a must_fix or should_fix finding fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l atomic -d 'Land nothing if any fix fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-formatter -d 'Leave the fixed files unformatted'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s s -l signoff -d 'Add a Signed-off-by trailer to each commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l test-each -d 'Test every commit, not only the last'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l test-on-ci -d 'Test on the project\'s CI, by pushing temporary branches to its forge; asks first'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l staged -d 'Fix what is staged, in the index and the files; unstaged edits are kept'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-commit -d 'Fix the files as they are on disk, and neither stage nor commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l amend -d 'Fold the fixes into HEAD; works under git rebase --exec'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s m -l message -d 'The commit\'s message; each further -m is a paragraph' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l by -d 'What is dropped when a check fails' -r -f -a "file\t''
hunk\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l only -d 'Take only findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l skip -d 'Leave out findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l path -d 'Take only findings in files that match this pathspec' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l group -d 'Make one commit for each finding, rule or file, or one for all [default: finding; for lint, rule; for run or a diff, all]' -r -f -a "finding\t''
rule\t''
file\t''
all\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l mode -d 'What to ask before commits land' -r -f -a "ack\t'Show the commits and the diff, and ask once before landing'
approve\t'Ask about each finding: fix, defer, follow-up or skip'
auto\t'Ask nothing, and log each commit in .claude/auto-mode.log'"
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s b -l branch -d 'Create this branch, land on it and switch to it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l jobs -d 'Search for the bad fixes in this many forks at once, if the suite can run beside itself [default: 1; on CI, 8]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l max-time -d 'Stop searching after this time, such as 90s or 20m, and land what is proven' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l unsafe -d 'Also try the fixes that a linter does not call safe'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l unsafe-if-tested -d 'Take an unsafe fix only if the tests execute it, and none that changes a test'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l changed -d 'Take only findings on lines that this branch changed'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l fixup -d 'Make each fix a fixup! for the branch\'s commit that last touched its lines'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s y -l yes -d 'Land without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l i-understand-the-risk -d 'Allow --mode=auto'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s n -l dry-run -d 'Verify and show the diff, but change no branch or file'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l keep-going -d 'Land the rest even if a must_fix or should_fix finding fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l atomic -d 'Land nothing if any fix fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l no-formatter -d 'Leave the fixed files unformatted'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s s -l signoff -d 'Add a Signed-off-by trailer to each commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l test-each -d 'Test every commit, not only the last'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l test-on-ci -d 'Test on the project\'s CI, by pushing temporary branches to its forge; asks first'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l staged -d 'Fix what is staged, in the index and the files; unstaged edits are kept'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l no-commit -d 'Fix the files as they are on disk, and neither stage nor commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -l amend -d 'Fold the fixes into HEAD; works under git rebase --exec'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l order -d 'Run only these items, in this order, as in C1,H1-H3,M2' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l skip -d 'Leave these items out' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l combine -d 'Give these items one pass and one commit; repeat it for another group' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l trivial -d 'Use the model for trivial work on these items' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l standard -d 'Use the model for standard work on these items' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l dirty -d 'What to do about uncommitted changes, instead of asking' -r -f -a "commit\t'Commit them first'
stash\t'Stash them while the commits land, and restore them'
no-commits\t'Build on them, and leave the fixes uncommitted too'
abort\t'Refuse to start'"
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l fixer -d 'Who fixes findings with no exact edit: claude, codex, gemini, opencode, aider, editor, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l reviewer -d 'Who must pass each of the fixer\'s changes: a preset, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l focus -d 'What the fixer should pay most attention to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l max-parallel -d 'Run at most N fixers at once; 0 for no cap [default: 8; for plan, 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l mode -d 'What to ask before commits land' -r -f -a "ack\t'Show the commits and the diff, and ask once before landing'
approve\t'Ask about each finding: fix, defer, follow-up or skip'
auto\t'Ask nothing, and log each commit in .claude/auto-mode.log'"
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -s b -l branch -d 'Create this branch, land on it and switch to it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l jobs -d 'Search for the bad fixes in this many forks at once, if the suite can run beside itself [default: 1; on CI, 8]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l max-time -d 'Stop searching after this time, such as 90s or 20m, and land what is proven' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l no-review -d 'Review no item; the tiers alone judge'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l no-parallel -d 'Use one worker, which sees every earlier fix'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l show-prompt -d 'Print the prompts that the fixer would get, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -s y -l yes -d 'Land without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l i-understand-the-risk -d 'Allow --mode=auto'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -s n -l dry-run -d 'Verify and show the diff, but change no branch or file'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l keep-going -d 'Land the rest even if a must_fix or should_fix finding fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l atomic -d 'Land nothing if any fix fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l no-formatter -d 'Leave the fixed files unformatted'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -s s -l signoff -d 'Add a Signed-off-by trailer to each commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l test-each -d 'Test every commit, not only the last'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -l test-on-ci -d 'Test on the project\'s CI, by pushing temporary branches to its forge; asks first'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand plan" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l only -d 'Take only findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l skip -d 'Leave out findings with these rules or ids; * matches anything' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l path -d 'Take only findings in files that match this pathspec' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l group -d 'Make one commit for each finding, rule or file, or one for all [default: finding; for lint, rule; for run or a diff, all]' -r -f -a "finding\t''
rule\t''
file\t''
all\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l fixer -d 'Who fixes findings with no exact edit: claude, codex, gemini, opencode, aider, editor, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l reviewer -d 'Who must pass each of the fixer\'s changes: a preset, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l focus -d 'What the fixer should pay most attention to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l max-parallel -d 'Run at most N fixers at once; 0 for no cap [default: 8; for plan, 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l mode -d 'What to ask before commits land' -r -f -a "ack\t'Show the commits and the diff, and ask once before landing'
approve\t'Ask about each finding: fix, defer, follow-up or skip'
auto\t'Ask nothing, and log each commit in .claude/auto-mode.log'"
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -s b -l branch -d 'Create this branch, land on it and switch to it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l jobs -d 'Search for the bad fixes in this many forks at once, if the suite can run beside itself [default: 1; on CI, 8]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l max-time -d 'Stop searching after this time, such as 90s or 20m, and land what is proven' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l export -d 'Print the threads as a finding list, in YAML or with --format json, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l unsafe -d 'Also try the fixes that a linter does not call safe'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l unsafe-if-tested -d 'Take an unsafe fix only if the tests execute it, and none that changes a test'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l changed -d 'Take only findings on lines that this branch changed'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l fixup -d 'Make each fix a fixup! for the branch\'s commit that last touched its lines'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l no-parallel -d 'Use one worker, which sees every earlier fix'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l show-prompt -d 'Print the prompts that the fixer would get, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -s y -l yes -d 'Land without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l i-understand-the-risk -d 'Allow --mode=auto'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -s n -l dry-run -d 'Verify and show the diff, but change no branch or file'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l keep-going -d 'Land the rest even if a must_fix or should_fix finding fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l atomic -d 'Land nothing if any fix fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l no-formatter -d 'Leave the fixed files unformatted'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -s s -l signoff -d 'Add a Signed-off-by trailer to each commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l test-each -d 'Test every commit, not only the last'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -l test-on-ci -d 'Test on the project\'s CI, by pushing temporary branches to its forge; asks first'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l repro -d 'A shell command that fails while the bug exists, instead of the one in the issue' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l mode -d 'Whether to ask before each write to the forge' -r -f -a "ack\t'Show each write and each command from an issue, and ask'
auto\t'Ask nothing, and log each write in .claude/auto-mode.log'"
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l fixer -d 'Who fixes findings with no exact edit: claude, codex, gemini, opencode, aider, editor, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l reviewer -d 'Who must pass each of the fixer\'s changes: a preset, or a shell command' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l focus -d 'What the fixer should pay most attention to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l max-parallel -d 'Run at most N fixers at once; 0 for no cap [default: 8; for plan, 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l meta -d 'Treat the issue as a parent, whose references are its children'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l reachable -d 'Go on although the issue puts the fault in closed-source or vendored code'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l i-understand-the-risk -d 'Allow --mode=auto'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -s n -l dry-run -d 'Show the classification and the steps; run and write nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l no-verify -d 'Skip the pre-commit, commit-msg and pre-push hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l no-parallel -d 'Use one worker, which sees every earlier fix'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l show-prompt -d 'Print the prompts that the fixer would get, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand drive" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l range -d 'Check the commits of this range' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l staged -d 'Check what is staged'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l each -d 'Check every commit, and name the first bad one'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and not __fish_seen_subcommand_from install uninstall status" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and not __fish_seen_subcommand_from install uninstall status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and not __fish_seen_subcommand_from install uninstall status" -f -a "install" -d 'Install hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and not __fish_seen_subcommand_from install uninstall status" -f -a "uninstall" -d 'Remove hooks, and restore those that were there before'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and not __fish_seen_subcommand_from install uninstall status" -f -a "status" -d 'Show which hooks are installed'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from install" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from install" -l lint -d 'Install pre-commit too, and have it run `git fix lint --staged`'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from install" -s f -l force -d 'Install into a managed, tracked or shared directory, and replace an edited shim'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from install" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from uninstall" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from uninstall" -s f -l force -d 'Remove an edited shim too'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from uninstall" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from status" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from status" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand recover" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand recover" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -s n -l max-count -d 'Show only the latest N runs' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -l retries -d 'Print each retry of a fixer as one line of JSON'
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l format -d 'The report\'s format' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -s v -l verbose -d 'Show each log whole, not only its end'
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -l from -d 'The commit to start from [default: HEAD]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -l remove -d 'Remove this fork' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -l list -d 'List the forks, and the work that each holds'
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -l prune -d 'Remove every fork that holds no work, and the idle ones that tests use'
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -s f -l force -d 'Remove even uncommitted or unpicked work'
complete -c git-fix -n "__fish_git_fix_using_subcommand fork" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l finding -d 'Where the finding is' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l summary -d 'What the commit does, for its subject' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l why -d 'Why it matters, for the body' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l reviewer -d 'Whose finding it is' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -s s -l signoff -d 'Add a Signed-off-by trailer'
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand commit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -s b -l branch -d 'Create this branch, land on it and switch to it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l test -d 'Test with this shell command instead of fix.test or the detected one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
yaml\t''
json\t''
markdown\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l report -d 'Also save the report; without --format, a name ending in .json, .yaml or .md picks the file\'s format' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -s n -l dry-run -d 'Verify and show the diff, but change no branch or file'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l no-verify -d 'Skip the pre-commit and commit-msg hooks'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -s y -l yes -d 'Accepted for symmetry with apply; pick never asks'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l no-test -d 'Run no tests, and no finding\'s verify_cmd'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l require-test -d 'Take only fixes that the tests run, or that change no code'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l no-cache -d 'Run the tests even on a tree that has passed them, and reuse no fixer\'s earlier work'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -l allow-red-base -d 'Go on if the suite is red before any fix, as long as no other test fails'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -s v -l verbose -d 'List every finding in the text report'
complete -c git-fix -n "__fish_git_fix_using_subcommand pick" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand audit" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand audit" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand audit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l skill -d 'Install the skill for coding agents instead, in ~/.claude/skills and ~/.codex/skills'
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l uninstall -d 'Remove all that setup wrote; with --skill, only the skill'
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand completions" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand completions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand doctor" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand doctor" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'

complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from install" -f -a "pre-push pre-commit commit-msg"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from uninstall" -f -a "pre-push pre-commit commit-msg"
complete -c git-fix -n "__fish_git_fix_using_subcommand hooks; and __fish_seen_subcommand_from status" -f -a "pre-push pre-commit commit-msg"
complete -c git-fix -n "__fish_git_fix_using_subcommand completions" -f -a "bash zsh fish"

# Hands the completion of `git fix` over to that of git-fix.
function __git_fix_forward
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- fix $words)]
    complete -C (string join -- ' ' git-fix (string escape -- $words) (commandline -ct))
end
complete -c git -f -n '__fish_git_using_command fix' -a '(__git_fix_forward)'
