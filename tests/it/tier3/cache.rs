use super::*;

fn dry_runs(repo: &Repo) -> usize {
    apply(repo, &text_fixes(1, &[]), &["--dry-run"]).exits(0);
    take_count(repo, "runs")
}

#[test]
fn a_pass_counts_only_while_the_ignored_files_and_the_environment_stay_as_they_were() {
    let repo = texts(1, "true");
    repo.commit(&[(".gitignore", ".env\nnode_modules\n")]);
    repo.write(".env", "A=1\n");
    repo.write("node_modules/dep/lib/index.js", "1\n");
    assert_eq!((dry_runs(&repo), dry_runs(&repo)), (2, 0));
    for changed in [".env", "node_modules/dep/lib/index.js"] {
        repo.write(changed, "changed\n");
        assert_eq!((dry_runs(&repo), dry_runs(&repo)), (2, 0), "{changed}");
    }
    assert_eq!(dry_runs(&repo.with_env("DATABASE_URL", "other")), 2);
    assert_eq!(dry_runs(&repo.with_env("COLUMNS", "50")), 0);
}

#[test]
fn a_pass_counts_for_a_day() {
    let repo = texts(1, "true");
    assert_eq!(dry_runs(&repo), 2);
    let yesterday = std::time::SystemTime::now() - std::time::Duration::from_secs(25 * 60 * 60);
    for pass in std::fs::read_dir(repo.dir.join(".git/fix/cache/v2/passes")).unwrap() {
        std::fs::File::open(pass.unwrap().path()).unwrap().set_modified(yesterday).unwrap();
    }
    assert_eq!(dry_runs(&repo), 2);
}

#[test]
fn a_push_runs_no_test_after_apply_but_does_once_the_environment_has_changed() {
    let repo = texts(1, "! grep -q broken .env");
    repo.commit(&[(".gitignore", ".env\n")]);
    repo.write(".env", "fine\n");
    repo.sh("git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q").exits(0);
    repo.fix(&["hooks", "install"]).exits(0);
    apply(&repo, &text_fixes(1, &[]), &[]).exits(0);
    take_count(&repo, "runs");
    repo.sh("git push -q --dry-run origin HEAD").exits(0);
    assert_eq!(take_count(&repo, "runs"), 0);
    repo.write(".env", "broken\n");
    repo.sh("git push -q origin HEAD").exits(1);
}
