# bash completion for git fix, made by `git fix completions bash`. It builds on git's own.
# shellcheck shell=bash disable=SC2154 # git's completion sets words, cword, cur and prev.

# What may follow the command $1.
__git_fix_command() {
    case $1 in
    'fix')
        commands='apply lint run plan review drive verify hooks undo recover log show fork commit pick audit setup completions doctor'
        operands=''
        options='--color -h --help -V --version'
        ;;
    'fix apply')
        commands=''
        operands=''
        options='--findings --findings-inline --input-format --at --root --pr --worktree --retry --export --unsafe --unsafe-if-tested --only --skip --path --changed --group --fixup --fixer --reviewer --focus --max-parallel --no-parallel --show-prompt --mode -y --yes --i-understand-the-risk -n --dry-run -b --branch --keep-going --atomic --no-verify --no-formatter -s --signoff --test --no-test --require-test --no-cache --allow-red-base --test-each --test-on-ci --jobs --max-time --staged --no-commit --amend --format --report -v --verbose --color -h --help'
        ;;
    'fix lint')
        commands=''
        operands=''
        options='--unsafe --unsafe-if-tested --only --skip --path --changed --group --fixup --fixer --reviewer --focus --max-parallel --no-parallel --show-prompt --mode -y --yes --i-understand-the-risk -n --dry-run -b --branch --keep-going --atomic --no-verify --no-formatter -s --signoff --test --no-test --require-test --no-cache --allow-red-base --test-each --test-on-ci --jobs --max-time --staged --no-commit --amend --format --report -v --verbose --color -h --help'
        ;;
    'fix run')
        commands=''
        operands=''
        options='-m --message --by --unsafe --unsafe-if-tested --only --skip --path --changed --group --fixup --mode -y --yes --i-understand-the-risk -n --dry-run -b --branch --keep-going --atomic --no-verify --no-formatter -s --signoff --test --no-test --require-test --no-cache --allow-red-base --test-each --test-on-ci --jobs --max-time --staged --no-commit --amend --format --report -v --verbose --color -h --help'
        ;;
    'fix plan')
        commands=''
        operands=''
        options='--order --skip --combine --trivial --standard --no-review --dirty --fixer --reviewer --focus --max-parallel --no-parallel --show-prompt --mode -y --yes --i-understand-the-risk -n --dry-run -b --branch --keep-going --atomic --no-verify --no-formatter -s --signoff --test --no-test --require-test --no-cache --allow-red-base --test-each --test-on-ci --jobs --max-time --format --report -v --verbose --color -h --help'
        ;;
    'fix review')
        commands=''
        operands=''
        options='--export --unsafe --unsafe-if-tested --only --skip --path --changed --group --fixup --fixer --reviewer --focus --max-parallel --no-parallel --show-prompt --mode -y --yes --i-understand-the-risk -n --dry-run -b --branch --keep-going --atomic --no-verify --no-formatter -s --signoff --test --no-test --require-test --no-cache --allow-red-base --test-each --test-on-ci --jobs --max-time --format --report -v --verbose --color -h --help'
        ;;
    'fix drive')
        commands=''
        operands=''
        options='--repro --meta --reachable --mode --i-understand-the-risk -n --dry-run --no-verify --fixer --reviewer --focus --max-parallel --no-parallel --show-prompt --test --no-test --require-test --no-cache --allow-red-base --format --report -v --verbose --color -h --help'
        ;;
    'fix verify')
        commands=''
        operands=''
        options='--staged --range --each --test --no-test --require-test --no-cache --allow-red-base --format --report -v --verbose --color -h --help'
        ;;
    'fix hooks')
        commands='install uninstall status'
        operands=''
        options='--color -h --help'
        ;;
    'fix hooks install')
        commands=''
        operands='pre-push pre-commit commit-msg'
        options='--lint -f --force --color -h --help'
        ;;
    'fix hooks uninstall')
        commands=''
        operands='pre-push pre-commit commit-msg'
        options='-f --force --color -h --help'
        ;;
    'fix hooks status')
        commands=''
        operands='pre-push pre-commit commit-msg'
        options='--format --color -h --help'
        ;;
    'fix undo')
        commands=''
        operands=''
        options='--color -h --help'
        ;;
    'fix recover')
        commands=''
        operands=''
        options='--color -h --help'
        ;;
    'fix log')
        commands=''
        operands=''
        options='-n --max-count --retries --format --color -h --help'
        ;;
    'fix show')
        commands=''
        operands=''
        options='--format -v --verbose --color -h --help'
        ;;
    'fix fork')
        commands=''
        operands=''
        options='--from --list --remove --prune -f --force --format --color -h --help'
        ;;
    'fix commit')
        commands=''
        operands=''
        options='--finding --summary --why --reviewer --no-verify -s --signoff --format --report -v --verbose --color -h --help'
        ;;
    'fix pick')
        commands=''
        operands=''
        options='-n --dry-run -b --branch --no-verify -y --yes --test --no-test --require-test --no-cache --allow-red-base --format --report -v --verbose --color -h --help'
        ;;
    'fix audit')
        commands=''
        operands=''
        options='--format --color -h --help'
        ;;
    'fix setup')
        commands=''
        operands=''
        options='--skill --uninstall --color -h --help'
        ;;
    'fix completions')
        commands=''
        operands='bash zsh fish'
        options='--color -h --help'
        ;;
    'fix doctor')
        commands=''
        operands=''
        options='--format --color -h --help'
        ;;
    esac
}

# The values of the command and option $1. Fails if it takes none.
__git_fix_option() {
    case $1 in
    'fix --color') values='auto always never' ;;
    'fix apply --findings') values='' ;;
    'fix apply --input-format') values='findings sarif rdjson rdjsonl eslint cargo shellcheck clang-tidy semgrep ruff diff lines go-vet ast-grep typos checkstyle markdown' ;;
    'fix apply --at') values='' ;;
    'fix apply --root') values='' ;;
    'fix apply --pr') values='' ;;
    'fix apply --worktree') values='' ;;
    'fix apply --retry') values='' ;;
    'fix apply --only') values='' ;;
    'fix apply --skip') values='' ;;
    'fix apply --path') values='' ;;
    'fix apply --group') values='finding rule file all' ;;
    'fix apply --fixer') values='' ;;
    'fix apply --reviewer') values='' ;;
    'fix apply --focus') values='' ;;
    'fix apply --max-parallel') values='' ;;
    'fix apply --mode') values='ack approve auto' ;;
    'fix apply -b' | 'fix apply --branch') values='' ;;
    'fix apply --test') values='' ;;
    'fix apply --jobs') values='' ;;
    'fix apply --max-time') values='' ;;
    'fix apply --format') values='text yaml json markdown' ;;
    'fix apply --report') values='' ;;
    'fix apply --color') values='auto always never' ;;
    'fix lint --only') values='' ;;
    'fix lint --skip') values='' ;;
    'fix lint --path') values='' ;;
    'fix lint --group') values='finding rule file all' ;;
    'fix lint --fixer') values='' ;;
    'fix lint --reviewer') values='' ;;
    'fix lint --focus') values='' ;;
    'fix lint --max-parallel') values='' ;;
    'fix lint --mode') values='ack approve auto' ;;
    'fix lint -b' | 'fix lint --branch') values='' ;;
    'fix lint --test') values='' ;;
    'fix lint --jobs') values='' ;;
    'fix lint --max-time') values='' ;;
    'fix lint --format') values='text yaml json markdown' ;;
    'fix lint --report') values='' ;;
    'fix lint --color') values='auto always never' ;;
    'fix run -m' | 'fix run --message') values='' ;;
    'fix run --by') values='file hunk' ;;
    'fix run --only') values='' ;;
    'fix run --skip') values='' ;;
    'fix run --path') values='' ;;
    'fix run --group') values='finding rule file all' ;;
    'fix run --mode') values='ack approve auto' ;;
    'fix run -b' | 'fix run --branch') values='' ;;
    'fix run --test') values='' ;;
    'fix run --jobs') values='' ;;
    'fix run --max-time') values='' ;;
    'fix run --format') values='text yaml json markdown' ;;
    'fix run --report') values='' ;;
    'fix run --color') values='auto always never' ;;
    'fix plan --order') values='' ;;
    'fix plan --skip') values='' ;;
    'fix plan --combine') values='' ;;
    'fix plan --trivial') values='' ;;
    'fix plan --standard') values='' ;;
    'fix plan --dirty') values='commit stash no-commits abort' ;;
    'fix plan --fixer') values='' ;;
    'fix plan --reviewer') values='' ;;
    'fix plan --focus') values='' ;;
    'fix plan --max-parallel') values='' ;;
    'fix plan --mode') values='ack approve auto' ;;
    'fix plan -b' | 'fix plan --branch') values='' ;;
    'fix plan --test') values='' ;;
    'fix plan --jobs') values='' ;;
    'fix plan --max-time') values='' ;;
    'fix plan --format') values='text yaml json markdown' ;;
    'fix plan --report') values='' ;;
    'fix plan --color') values='auto always never' ;;
    'fix review --only') values='' ;;
    'fix review --skip') values='' ;;
    'fix review --path') values='' ;;
    'fix review --group') values='finding rule file all' ;;
    'fix review --fixer') values='' ;;
    'fix review --reviewer') values='' ;;
    'fix review --focus') values='' ;;
    'fix review --max-parallel') values='' ;;
    'fix review --mode') values='ack approve auto' ;;
    'fix review -b' | 'fix review --branch') values='' ;;
    'fix review --test') values='' ;;
    'fix review --jobs') values='' ;;
    'fix review --max-time') values='' ;;
    'fix review --format') values='text yaml json markdown' ;;
    'fix review --report') values='' ;;
    'fix review --color') values='auto always never' ;;
    'fix drive --repro') values='' ;;
    'fix drive --mode') values='ack auto' ;;
    'fix drive --fixer') values='' ;;
    'fix drive --reviewer') values='' ;;
    'fix drive --focus') values='' ;;
    'fix drive --max-parallel') values='' ;;
    'fix drive --test') values='' ;;
    'fix drive --format') values='text yaml json markdown' ;;
    'fix drive --report') values='' ;;
    'fix drive --color') values='auto always never' ;;
    'fix verify --range') values='' ;;
    'fix verify --test') values='' ;;
    'fix verify --format') values='text yaml json markdown' ;;
    'fix verify --report') values='' ;;
    'fix verify --color') values='auto always never' ;;
    'fix hooks --color') values='auto always never' ;;
    'fix hooks install --color') values='auto always never' ;;
    'fix hooks uninstall --color') values='auto always never' ;;
    'fix hooks status --format') values='text json' ;;
    'fix hooks status --color') values='auto always never' ;;
    'fix undo --color') values='auto always never' ;;
    'fix recover --color') values='auto always never' ;;
    'fix log -n' | 'fix log --max-count') values='' ;;
    'fix log --format') values='text json' ;;
    'fix log --color') values='auto always never' ;;
    'fix show --format') values='text yaml json markdown' ;;
    'fix show --color') values='auto always never' ;;
    'fix fork --from') values='' ;;
    'fix fork --remove') values='' ;;
    'fix fork --format') values='text json' ;;
    'fix fork --color') values='auto always never' ;;
    'fix commit --finding') values='' ;;
    'fix commit --summary') values='' ;;
    'fix commit --why') values='' ;;
    'fix commit --reviewer') values='' ;;
    'fix commit --format') values='text yaml json markdown' ;;
    'fix commit --report') values='' ;;
    'fix commit --color') values='auto always never' ;;
    'fix pick -b' | 'fix pick --branch') values='' ;;
    'fix pick --test') values='' ;;
    'fix pick --format') values='text yaml json markdown' ;;
    'fix pick --report') values='' ;;
    'fix pick --color') values='auto always never' ;;
    'fix audit --format') values='text json' ;;
    'fix audit --color') values='auto always never' ;;
    'fix setup --color') values='auto always never' ;;
    'fix completions --color') values='auto always never' ;;
    'fix doctor --format') values='text json' ;;
    'fix doctor --color') values='auto always never' ;;
    *) return 1 ;;
    esac
}

# Where this offers nothing, bash completes file names.
_git_fix() {
    local place=fix commands operands options values i
    __git_fix_command "$place"
    for ((i = ${__git_cmd_idx:-1} + 1; i < cword; i++)); do
        if [[ ${words[i]} == -- ]]; then
            return
        elif __git_fix_option "$place ${words[i]}"; then
            if ((++i == cword)); then
                __gitcomp "$values"
                return
            fi
        elif [[ " $commands " == *" ${words[i]} "* ]]; then
            place="$place ${words[i]}"
            __git_fix_command "$place"
        fi
    done
    case $cur in
    --*=*) __git_fix_option "$place ${cur%%=*}" && __gitcomp "$values" "" "${cur#*=}" ;;
    -*) __gitcomp "$options" ;;
    *) __gitcomp "$commands $operands" ;;
    esac
}

if declare -F __git_complete >/dev/null; then
    __git_complete git-fix _git_fix
fi
