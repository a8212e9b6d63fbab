"""The stages of `autotune`, each with a plan of its own."""

from collections.abc import Iterator

from hoverpilot.common import run_folder
from hoverpilot.common.validation import parse
from hoverpilot.config import plans
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.flight.logs import load_flights
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.study.records import usual_episodes


def stages(plan: plans.Autotune) -> Iterator[plans.Plan]:
    """Those that have not finished. Run each before asking for the next."""
    flights, fit, exam = plan.out / "collect", plan.out / "identify", plan.out / "evaluate"
    if not run_folder.finished(fit):
        kept = load_flights(flights) if any(flights.rglob("*.parquet")) else []
        if (seconds := plan.seconds - sum(flight.duration_s for flight in kept)) >= 0.1:
            seed = plan.seed + len(kept)  # or it would fly the same flights again
            yield plan.stage(plans.Collect, out=flights, env=plan.collect_env, seconds=seconds, seed=seed)
        yield plan.stage(plans.Identify, out=fit, flights=flights)
    if not run_folder.finished(plan.out):
        file = fit / run_folder.AIRCRAFT
        yield plan.stage(
            plans.Train,
            simulator=plans.TwinSimulator("twin"),
            episodes=usual_episodes(over_link=False),
            aircraft=parse(Aircraft, read_yaml(file), file),
            aircraft_file=file,
        )
    run_folder.unfinish(exam)
    # In the twin, too, the exam is on the aircraft that was flown, and never on the fit.
    yield plan.stage(plans.Evaluate, out=exam, policy=str(plan.out))
