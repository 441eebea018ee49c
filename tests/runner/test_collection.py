from tests.support.projects import FAILS, fleet


def collected(run):
    return [line for line in run.output.splitlines() if line.startswith("healthcheck::")]


def test_tests_are_ordered_by_target_and_then_by_catalogue(project, audit):
    project({**fleet("b", "a"), "pytest.ini": "[pytest]\npython_functions = check_*"})
    run = audit("-m", "fleet", "--collect-only", "-q")
    assert [i for i in collected(run) if "test_agent" in i] == [
        f"healthcheck::fleet::test_agent[{agent}/{check}]"
        for agent in "ba"
        for check in ("accessible", "structure", "symlinks")
    ]
    assert "healthcheck::fleet::test_registry[entries]" in collected(run)
    assert (run.exit, run.report) == (0, None)


def test_setup_plan_has_no_gate(project, audit):
    project(FAILS)
    run = audit("-m", "harness", "--setup-plan")
    assert (run.exit, run.report) == (0, None)


def test_filters_select_checks_and_the_gate_says_how_many_were_left(project, audit):
    project(FAILS)
    deselect = "--deselect=healthcheck::harness::test_structure[S12]"
    run = audit("-m", "harness and structure", "-k", "S1", deselect)
    assert list(run.statuses) == ["S1", "S10", "S11"]
    left = run.report["summary"]["deselected"]
    assert left > 9
    assert f"{left} deselected)" in run.output
    assert f"/ {left} deselected /" in run.output


def test_ids_show_no_path_of_the_plugin(project, audit):
    run = audit("-m", "harness", "-vv", "-rs")
    assert "healthcheck::harness::test_structure[S1] PASSED" in run.output
    assert "pytest_healthcheck" not in run.output


def test_last_failed_reruns_a_failed_check(project, audit):
    project(FAILS)
    audit("-m", "harness")
    assert audit("-m", "harness", "--lf").statuses == {"S3": "FAIL"}


def test_last_failed_keeps_checks_beside_the_projects_tests(project, audit):
    project({**FAILS, "test_own.py": "def test_own():\n    assert 0\n"})
    audit("--healthcheck=harness", ".")
    run = audit("--healthcheck=harness", ".", "--lf")
    assert run.statuses == {"S3": "FAIL"}
    assert "FAILED test_own.py::test_own" in run.output


def test_exitfirst_counts_the_rest_as_not_run(project, audit):
    project(FAILS)
    run = audit("-m", "harness", "-x")
    assert (run.exit, run.gate) == (1, "FAIL")
    assert run["S4"]["status"] == "ERROR"
    assert run["S4"]["detail"] == "not run: stopping after 1 failures"
    assert run.report["summary"]["error"] == 0 < run.report["summary"]["not_run"]
