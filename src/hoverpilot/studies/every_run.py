"""`evaluate runs=`: gives every finished run in a folder the same exam, and ranks the runs again."""

from dataclasses import replace

from hoverpilot import config, tracking
from hoverpilot.common import run_folder
from hoverpilot.common.validation import key_of
from hoverpilot.jobs import engine, examine
from hoverpilot.jobs.examine import Evaluate
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.plans import keys, study_list
from hoverpilot.plans.study_list import Ranking
from hoverpilot.reports import leaderboard
from hoverpilot.studies import compare


def examine_and_rank(plan: Evaluate, launcher: Launcher) -> None:
    """A run that has already taken this exam, with this seed, does not take it again."""
    assert plan.runs
    runs, out = plan.runs.resolve(), launcher.out
    if not launcher.config.out:
        tree = plan.to_tree()
        sitting = keys.exam(tree) | {name: tree[name] for name in ("routine", "episodes", "seed")}
        out = runs / run_folder.EVALUATIONS / f"{plan.flown_exam.name}-{keys.digest(sitting)}"
    shared = [one for one in plan.overrides if key_of(one) not in ("runs", "rank_by", "baseline", "margin")]
    plans = [  # each policy brings its own observation and aircraft
        replace(config.load(Evaluate, launcher.composer, [*shared, f"policy={run}"]), out=out / str(number))
        for number, run in enumerate(study_list.read(runs).finished_runs())
    ]
    engine.run(plans, examine.examine, launcher.into(out))

    ranking, is_inside = Ranking(plan.rank_by, plan.baseline, plan.margin), out.is_relative_to(runs)
    compared = leaderboard.load(runs, [runs] if is_inside else [runs, out], **vars(ranking))
    if is_inside and (runs / run_folder.SWEEP).is_file():
        study_list.set_ranking(runs, ranking)
        compare.report(compared, runs, tracking.Tracker(plan.experiment), is_the_studys=True)
    else:
        compare.report(compared, out, tracking.Tracker(plan.experiment), is_the_studys=False)
