from annotator.jobs.context import JobContext
from models_app.prediction.pool_runs import run_pool_prediction
from models_app.prediction.text_requests import run_request


def run_prediction(run: JobContext) -> dict[str, int] | None:
    """Does any job of the kind "prediction": its arguments say which."""
    if "survey" in run.job.arguments:
        return run_pool_prediction(run, run.job.arguments["survey"])
    run_request(run, run.job.arguments["inquiry"])
    return None
